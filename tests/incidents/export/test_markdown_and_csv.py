import csv
import io
import random
import re
import zipfile

import pytest
import yaml
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from incidents.export.escaping import markdown_file, unescaped
from tests.incidents.imports import samples
from tests.incidents.imports.samples import imported, incidents, outcomes

AWKWARD = "Run this:\n\n## Fix\n- not an entry\n\n```\n  rm *.lock <now>\n```"
CODE = "kubectl logs <pod> | grep '![' && echo '[a](b:c) &lt;'"
HOSTILE = [
    "Saw <script>alert(1)</script> and <img src=x onerror=alert(1)> in <!-- the log",
    "<iframe src='https://elsewhere.invalid'>\n\nafter it",
    "![pixel](https://elsewhere.invalid/p.png) ![too][ref]\n\n[ref]: //elsewhere.invalid/p.png",
    "[a](javascript:alert(1)) [b](java&#115;cript:x) <javascript:x> [c]\n\n[c]: data:text/html,x",
    "[two\nlines]\n\n[two\nlines]: javascript:x",
    "\x1b]0;title\x07\x1b[2Jred \x9b31m over\rwritten \u202etxt.exe\u2066 &#x202e; &#27;[0m end",
    "```\n\x1b[31mnever closed <b>",
    "---\n```\nafter a rule <b>",
    "```\n<u>would be outside the fence above</u>\n```",
    "a | b\n-|-\n`x | <img src=x>` | c",
    "Mine\n- *Basis:* inferred\n- \\*Evidence:* none\n\n---\nformat: other\n---",
    "As typed: &#60; &#38;#60; ⟨U+001B⟩ `&#60; ⟨U+27E8⟩`, with --password <password>",
]
HOSTILE_LINE = "<img src=x> ![p](//elsewhere.invalid/p) \x1b[2J\u202e ../../x"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Credulous(MarkdownIt):
    """A CommonMark renderer that lets HTML and any address through."""

    def validateLink(self, url):
        return True


VIEWERS = [Credulous("commonmark"), Credulous("commonmark").enable("table")]
OF_MARKDOWN = re.compile(
    r"/?(h\d|hr|p|br|[uo]l|li|em|strong|a|pre|code|blockquote|t(able|head|body|[rhd]))\b"
)


def assert_inert(text):
    assert not CONTROL.search(text)
    for html in (viewer.render(text) for viewer in VIEWERS):
        assert all(map(OF_MARKDOWN.match, html.split("<")[1:])), (text, html)
        assert not re.search(r'href="(javascript|data):', html) and not CONTROL.search(html), text


def rendered(text):
    return BeautifulSoup(VIEWERS[1].render(text), "lxml")


def download(caller, path, **query):
    response = caller.client.get(f"/api/v1/{path}", query)
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def essence(incident):
    entries = sorted((e["kind"], e["memory"], e["evidence"]) for e in incident["entries"])
    names = ("title", "occurred_at", "service", "severity", "status", "topics")
    return [incident[name] for name in names], entries


def test_markdown_imports_back(api, outsider):
    filed = api.file(
        "Builds hang: 100% of them",
        service="ci",
        severity="SEV2",
        topics=["locks"],
        occurred_at="2024-03-14T09:30:00Z",
        fixes=[AWKWARD, "Pinned the runner"],
        ruled_out=[{"text": "Disk", "evidence": "half empty"}],
        prose=["We were lucky."],
    )
    imported(api, {"manifest.md": samples.MANIFEST})
    archive = download(api, "export/incidents.zip")
    assert outcomes(imported(outsider, {"all.zip": archive})) == {"created": 2}
    assert list(map(essence, incidents(outsider))) == list(map(essence, incidents(api)))
    one = download(api, f"incidents/{filed['id']}/markdown/")
    assert outcomes(imported(api, {"one.md": one})) == {"skipped": 1}
    assert outsider.client.get(f"/api/v1/incidents/{filed['id']}/markdown/").status_code == 404


def only_file(archive):
    files = zipfile.ZipFile(io.BytesIO(archive))
    [name] = files.namelist()
    assert re.fullmatch(r"[A-Z]+-1[a-z0-9-]*\.md", name)
    return files.read(name).decode()


def test_a_hostile_incident_is_inert_and_imports_back(api, outsider):
    ordinary = [text for text in HOSTILE if not text.startswith("[two")]
    api.file(
        HOSTILE_LINE,
        severity="<b>\x85---",
        external_id="<img src=x>\n---\n![p](//elsewhere.invalid/p)",
        fixes=ordinary,
        ruled_out=[{"text": "Disk", "evidence": HOSTILE_LINE}],
        attempts=[{"symptom": HOSTILE[0], "fix": HOSTILE[5], "outcome": "failed"}],
    )
    text = only_file(archive := download(api, "export/incidents.zip"))
    assert_inert(text)
    page = rendered(text)
    assert HOSTILE[0] in page.text and "⟨U+001B⟩[2J" in page.h1.text
    assert len(
        page.find("h2", string="Fix").find_next("ul").find_all("li", recursive=False)
    ) == len(ordinary)
    assert yaml.safe_load(text.split("---\n")[1])["external_id"].endswith("invalid/p)")
    imported(outsider, {"all.zip": archive})
    assert list(map(essence, incidents(outsider))) == list(map(essence, incidents(api)))


@pytest.mark.parametrize("hostile", HOSTILE)
def test_a_hostile_runbook_is_inert_and_imports_back(api, outsider, hostile):
    new = {"title": HOSTILE_LINE, "text": f"1. Restart it\n\n{hostile}", "alerts": ["Down<b>"]}
    ours = api.post("/api/v1/runbooks/", new)
    assert_inert(only_file(archive := download(api, "export/runbooks.zip")))
    imported(outsider, {"all.zip": archive})
    theirs = outsider.get("/api/v1/runbooks/RB-1/")
    assert [theirs[name] for name in new] == [ours[name] for name in new]


def test_code_and_ordinary_markdown_stay_as_typed(api):
    link = "[the wiki](https://wiki.example.com/a?b=1&c=2), <https://example.com>, [b](b.md)"
    typed = [f"Run `{CODE}` on <host>", f"Then:\n\n```sh\n{CODE}\n```", f"**See** {link}; 1 < 2"]
    filed = api.file("Builds hang", fixes=[*typed, HOSTILE[0], HOSTILE[3]])
    text = download(api, f"incidents/{filed['id']}/markdown/").decode()
    page = rendered(text)
    assert [code.text.strip() for code in page.select("code")] == [CODE, CODE]
    assert "on <host>" in page.text and typed[2] in text


def test_any_mixture_is_inert_and_comes_back():
    pieces = [
        *("`", "`", "``", "```", "~~~", "\n", "\n\n", "\n    ", "\n> ", "\n- ", "\n2. ", " ", "|"),
        *(
            "\n-|-\n",
            "<img src=x>",
            "<!--",
            "![a](//e/x)",
            "[a]",
            "[a](",
            "\n[a]: ",
            "[",
            "]:",
            ")",
        ),
        *(
            "javascript:x",
            "<javascript:x>",
            "\\",
            "\x1b",
            "&#x202e;",
            "&#60;",
            "&",
            "⟨U+001B⟩",
            "!",
        ),
    ]
    chance = random.Random(0)
    for _ in range(1000):
        body = "".join(chance.choices(pieces, k=12))
        text = markdown_file(["type: test"], {"said": [body]}, body)
        assert_inert(text)
        assert unescaped(text).partition("\n---\n")[2] == f"{body}\n"


def test_a_file_of_an_earlier_release_is_not_unescaped(api):
    fix = "Write &#60; for ⟨U+001B⟩"
    imported(api, {"a.md": f"---\nformat: precedent-incident\n---\n# Old\n## Fix\n- {fix}\n"})
    assert samples.said(incidents(api)[0], "fix") == [fix]


@pytest.mark.parametrize("path", ["export/facts.csv", "export/incidents.csv"])
def test_csv_holds_nothing_that_a_terminal_obeys(api, path):
    api.file("Colours", fixes=["\x1b[31m=1+1\x1b[0m\x1b]0;title\x07 a\rb \u202ec"])
    [_, row] = csv.reader(io.StringIO(download(api, path).decode("utf-8-sig")))
    assert "'=1+1⟨U+001B⟩]0;title⟨U+0007⟩ a⟨U+000D⟩b ⟨U+202E⟩c" in row


@pytest.mark.parametrize("path", ["export/incidents.zip", "export/incidents.csv"])
def test_an_inferred_fix_comes_back_inferred(api, outsider, path):
    api.file("Builds hang", fixes=["Pinned the runner", {"text": "Rebooted", "basis": "inferred"}])
    imported(outsider, {path: download(api, path)})
    [copy] = incidents(outsider)
    assert [(entry["memory"], entry["basis"]) for entry in copy["entries"]] == [
        ("Pinned the runner", "stated"),
        ("Rebooted", "inferred"),
    ]


def test_csv_is_filtered_and_holds_no_formula(api, outsider):
    api.file("=1+1", service="@ops", fixes="-2 replicas, café", root_causes="Plain cause")
    api.file("Left out", service="other")

    def rows(path, **query):
        return list(csv.DictReader(io.StringIO(download(api, path, **query).decode("utf-8-sig"))))

    [incident] = rows("export/incidents.csv", service="@ops")
    assert (incident["Title"], incident["Service"]) == ("'=1+1", "'@ops")
    assert [fact["Text"] for fact in rows("export/facts.csv", kind="fix")] == ["'-2 replicas, café"]
    imported(outsider, {"list.csv": download(api, "export/incidents.csv", service="@ops")})
    [copy] = incidents(outsider)
    assert (copy["title"], samples.said(copy, "fix")) == ("=1+1", ["-2 replicas, café"])
