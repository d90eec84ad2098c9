import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precedent_client.redaction import MASK, redact, redact_data
from tests.client.redaction_cases import CLEAN, SECRET, expand

SEEDS = range(10)


@pytest.mark.parametrize("template", SECRET)
def test_no_fragment_of_a_secret_survives(template):
    for seed in SEEDS:
        text, secrets = expand(template, seed)
        redacted = redact(text)
        fragments = {s[i : i + 8] for s in secrets for i in range(max(len(s) - 7, 1))}
        assert [piece for piece in fragments if piece in redacted.text] == []
        assert redacted.kinds
        assert redact(redacted.text) == (redacted.text, ())


@pytest.mark.parametrize("template", CLEAN)
def test_a_lookalike_is_left_alone(template):
    for seed in SEEDS:
        text, _ = expand(template, seed)
        assert redact(text) == (text, ())


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Set DB_PASSWORD=«a16», then restart.", f"Set DB_PASSWORD={MASK}, then restart."),
        ("redis://app:«a16»@cache:6379/2 is full", f"redis://app:{MASK}@cache:6379/2 is full"),
        ('{"token": "«a32»", "ttl": 60}', f'{{"token": "{MASK}", "ttl": 60}}'),
        ("?password=«a12»&ssl=true", f"?password={MASK}&ssl=true"),
        ("BEGIN PRIVATE KEY\n«b64»\nReissued it.", f"BEGIN PRIVATE KEY\n{MASK}\nReissued it."),
    ],
)
def test_only_the_secret_goes(template, expected):
    assert redact(expand(template, 1)[0]).text == expected


def test_json_is_judged_by_its_keys_too():
    token, _ = expand("«ghp_:a36»", 1)
    data = {
        "db": {"password": "tulip", "port": 5432, "password_file": "/run/secrets/db"},
        "headers": {"Authorization": expand("Bearer «h40»", 1)[0]},
        "env": [{"name": "API_KEY", "value": "marmalade"}],
        token: [f"used {token}", None, 1.5],
    }
    clean, kinds = redact_data(data)
    assert clean == {
        "db": {"password": MASK, "port": 5432, "password_file": "/run/secrets/db"},
        "headers": {"Authorization": f"Bearer {MASK}"},
        "env": [{"name": "API_KEY", "value": MASK}],
        MASK: [f"used {MASK}", None, 1.5],
    }
    assert set(kinds) == {"password", "authorization", "secret", "github_token"}


PIECES = [word for template in SECRET + CLEAN for word in expand(template, 0)[0].split()]
GLUE = ["", " ", "\n", "=", ":", ": ", '"', "'", ">", "</", "\\"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(GLUE) | st.text(max_size=3), max_size=14))
def test_redacting_twice_changes_nothing(pieces):
    once = redact("".join(pieces)).text
    assert redact(once) == (once, ())
