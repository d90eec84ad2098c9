import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.references import Reference, find_references, link_for

PULL = "https://git.example.com/shop/api/pull/9"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Kept the old key (commit b41d9e0, PR #73).", [("commit", "b41d9e0"), ("pr", "73")]),
        ("commits b41d9e0 and `77aa01f`", [("commit", "b41d9e0"), ("commit", "77aa01f")]),
        ("PRs #7, #8 and MR !9, then PR 7 again", [("pr", "7"), ("pr", "8"), ("pr", "9")]),
        (
            "Fixed in #412; closes #88 and OPS-31",
            [("pr", "412"), ("ticket", "#88"), ("ticket", "OPS-31")],
        ),
        (f"See [it]({PULL}).", [("pr", PULL)]),
        ("Graph at https://example.com/d/a_(b).", [("url", "https://example.com/d/a_(b)")]),
        ("trace 9f8e7d6c5b4a, UTF-8, SHA-256, CVE-2031-1234, INC-7, attempt #2, ORA-600", []),
        ("reverted 1234567 rows; sha 3f2b8c1e-aaaa-bbbb", []),
    ],
)
def test_references_in_prose(text, found):
    assert [(reference.type, reference.value) for reference in find_references(text)] == found


@pytest.mark.parametrize(
    ("kind", "value", "repository", "link"),
    [
        ("pr", "9", "https://git.example.com/shop/api/", PULL),
        ("pr", "#9", "git@git.example.com:shop/api.git", PULL),
        ("pr", "shop/api#9", "https://git.example.com/shop/web", PULL),
        ("pr", "9", "https://gitlab.example/a/b", "https://gitlab.example/a/b/-/merge_requests/9"),
        ("commit", "b41d9e0", "https://git.example/a/b", "https://git.example/a/b/commit/b41d9e0"),
        ("pr", PULL, "", PULL),
        ("pr", "9", "", None),
        ("ticket", "OPS-31", "https://git.example/a/b", None),
        ("url", "javascript:alert(1)", "https://git.example/a/b", None),
        ("pr", "9", "javascript:alert(1)", None),
    ],
)
def test_links(kind, value, repository, link):
    assert link_for(Reference(kind, value), repository) == link


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["http://", "PR #", "commit ", "(", ")", "1"]) | st.text(max_size=4))
)
def test_any_text_gives_web_links_or_none(pieces):
    for reference in find_references("".join(pieces)):
        assert (link_for(reference, "https://git.example/a/b") or "http").startswith("http")


def test_a_short_hash_in_brackets_is_a_commit():
    text = "Added jitter (b41d9e0) in 1234567 jobs (defaced), pod (7f9c8b6d5k), trace (b41d9e0a)"
    assert [(each.type, each.value) for each in find_references(text)] == [("commit", "b41d9e0")]
