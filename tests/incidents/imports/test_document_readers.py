from datetime import UTC, datetime

import pytest

from tests.incidents.imports import samples
from tests.incidents.imports.samples import PARTS, TITLE, events, read, texts


@pytest.mark.parametrize(
    ("expected", "content"),
    [
        ("markdown", samples.MARKDOWN),
        ("markdown", samples.LABELLED),
        ("markdown", samples.MARKDOWN.replace("\n", "\r\n").encode("utf-16")),
        ("markdown", samples.MARKDOWN.replace("\n", "\r").encode("cp1252")),
        ("markdown", samples.MARKDOWN.replace("ü", "u\u0308").encode("utf-8-sig")),
        ("rst", samples.RST),
        ("html", samples.HTML),
        ("text", samples.PLAIN),
        ("docx", samples.as_docx()),
        ("docx", samples.as_docx(styled=False)),
        ("pdf", samples.as_pdf()),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_every_format_gives_the_same_incident_without_a_file_name(expected, content):
    format_name, record = read(content)
    assert format_name == expected
    assert (record.title, record.status) == (TITLE, "resolved")
    assert record.occurred_at == datetime(2024, 3, 14, tzinfo=UTC)
    assert texts(record, "symptom") == [PARTS["Summary"]]
    assert texts(record, "root_cause") == [PARTS["Root cause"]]
    assert texts(record, "fix") == [PARTS["Resolution"]]
    assert texts(record, "gotcha") == [PARTS["Lessons learned"]]
    assert texts(record, "note")[0].endswith(PARTS["Timeline"])


@pytest.mark.parametrize(
    ("text", "name", "day"),
    [
        (
            "---\ndate: 2024-05-20\n---\n# Outage\nOn May 3rd the API was down for an hour.",
            "a.md",
            "2024-05-03",
        ),
        (
            "---\ndate: 2024-01-04\n---\n# Outage\nOn 30 December the API was down for an hour.",
            "a.md",
            "2023-12-30",
        ),
        (
            "# Outage\nLast updated: 2024-06-01\n\n**Incident date:** 2 May 2024",
            "a.md",
            "2024-05-02",
        ),
        (
            "# Outage\n## Timeline\n| When | What |\n|-|-|\n| 2024-02-08 12:20 | Slow |",
            "a.md",
            "2024-02-08",
        ),
        (
            "# Outage after 1.12.10\n## Summary\nIt may 2x the load.",
            "2023-07-09-outage.md",
            "2023-07-09",
        ),
        ("# Outage 03/04/2024\n## Timeline\n- 25/04/2024 review held", "a.md", "2024-04-03"),
        ("# Outage 06-10-2025\n## Summary\nIt broke.", "2025-06-24-outage.md", "2025-06-10"),
    ],
)
def test_the_day_is_that_of_the_incident(text, name, day):
    assert str(read(text, name)[1].occurred_at)[:10] == day


def test_an_ambiguous_day_is_left_open():
    record = read("# Outage\nDate: 03/04/2024\n\n## Summary\nIt broke.", "a.md")[1]
    assert record.occurred_at is None
    assert (record.unsure_date.day_first.month, record.unsure_date.month_first.month) == (4, 3)


def test_a_template_with_prompts_properties_and_nested_plans():
    record = read(
        "# Postmortem\n\n| Field | Value |\n|-|-|\n| Title | Badge printer offline |\n"
        "| Service | badges |\n| Severity | SEV2 |\n\n"
        "## 1. :fire: Customer impact\n*Describe who was affected*\n\nNobody could print <badge>.\n"
        "## What went wrong?\nThe driver was unsigned.\n"
        "## Dead ends\n- Toner (it was full)\n- The network: pings were fine\n"
        "## Remediation\n### Immediate\n[Signed it](https://git.example/a/b/pull/7).\n"
        "### Long-term improvements\nSign in CI.\n## Lessons\nN/A\n",
        "a.md",
    )[1]
    assert (record.title, record.service, record.severity) == (
        "Badge printer offline",
        "badges",
        "SEV2",
    )
    assert texts(record, "symptom") == ["Nobody could print <badge>."]
    assert texts(record, "root_cause") == ["The driver was unsigned."]
    dead_ends = [(e.text, e.evidence) for e in record.entries if e.kind == "ruled_out"]
    assert dead_ends == [("Toner", "it was full"), ("The network", "pings were fine")]
    [fix] = [entry for entry in record.entries if entry.kind == "fix"]
    assert (fix.text, fix.links) == ("Immediate: Signed it.", ["https://git.example/a/b/pull/7"])
    assert texts(record, "next_step") == ["Sign in CI."]
    assert not texts(record, "gotcha")


def test_a_freely_worded_heading_in_plain_text():
    record = read("Queue stuck\n\nRecovery and Lessons Learned\n\nWe drained it by hand.")[1]
    assert texts(record, "fix") == ["We drained it by hand."]


def test_labels_within_a_line_are_read():
    record = read("Bug: carts vanish. Root cause: Redis evicts them. Fix: raised maxmemory.")[1]
    assert "carts vanish" in record.title
    assert texts(record, "root_cause") == ["Redis evicts them."]
    assert texts(record, "fix") == ["raised maxmemory."]


def test_prose_without_sections_is_kept_to_its_last_line():
    story = "\n\n".join(
        f"Paragraph {n} tells of the outage at length, word{n}." for n in range(200)
    )
    record = read(story, "the-long-night-of-dns.txt")[1]
    kept = " ".join(entry.text for entry in record.entries)
    assert all(f"word{n}." in kept for n in range(200))
    assert record.title == "The long night of dns"
    assert len("".join(texts(record, "symptom"))) < 200


def test_rst_reads_no_other_file(tmp_path):
    (private := tmp_path / "private").write_text("marmalade")
    record = read(
        f"{samples.RST}\n.. include:: {private}\n\n.. aside::\n\n   Kept words.\n", "a.rst"
    )[1]
    assert "marmalade" not in record.model_dump_json()
    assert "Kept words." in record.model_dump_json()


def test_a_manifest_gives_one_attempt_for_each_iteration():
    format_name, record = read(samples.MANIFEST)
    assert (format_name, record.status) == ("manifest", "resolved")
    assert record.details == {"test_run_id": "run-77", "script_name": "scripts/basket.jmx"}
    first, second = record.attempts
    assert (first.outcome, first.response_code) == ("failed", "403")
    assert (first.error_category, first.details["sampler_name"]) == (
        "Correlation Error",
        "TC02_AddToBasket",
    )
    assert (second.outcome, second.fix) == ("resolved", "Added a regex extractor for the token.")
    assert second.occurred_at == datetime(2026, 2, 3, 10, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        ("New failure: the next sampler answers 500.", "resolved"),
        ("The 403 is gone, but checkout still fails.", "resolved"),
        ("Did not help; the login passes as before.", "failed"),
        ("{To be filled in after the next run}", "needs_investigation"),
    ],
)
def test_an_iteration_worked_if_things_improved(result, outcome):
    manifest = samples.MANIFEST.replace("Resolved. All samplers pass.", result)
    assert read(manifest)[1].attempts[1].outcome == outcome


def test_a_manifest_in_progress_stays_open():
    manifest = samples.MANIFEST.split("## Final")[0].replace("**: Resolved", "**: In Progress")
    assert read(manifest)[1].status == "open"


def test_lessons_and_checklist_items_are_attempts():
    format_name, record = read(samples.LESSONS)
    assert format_name == "lessons"
    assert [(attempt.error_category, attempt.fix) for attempt in record.attempts] == [
        ("Pre-Debug Validation", "Confirm that the test users are not locked"),
        ("Pre-Debug Validation", "Clear the cookie manager between iterations"),
        ("Redirects hide the session cookie", "Turn off automatic redirects on the login sampler."),
        ("Stale view state", "Extract the view state from each page."),
    ]
    assert record.attempts[3].diagnosis == "The recorded view state is replayed."


def test_a_postmortem_with_numbered_sections_is_not_a_list_of_lessons():
    text = "# Lessons from DNS\n## 1. Summary\nDown.\n## 2. Root cause\nA typo.\n## 3. Fix\nUndone."
    format_name, record = read(text)
    assert (format_name, texts(record, "root_cause")) == ("markdown", ["A typo."])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (samples.as_pdf([]), "OCR"),
        (samples.as_pdf()[:300], "damaged"),
        (samples.as_docx()[:2000], "damaged"),
        (b"\xd0\xcf\x11\xe0 old", "Save it as"),
        ('{"type":"user","sessionId":"a"}\n{"type":"user","sessionId":"a"}\n', "precedent import"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_what_cannot_be_read_says_why(content, cause):
    assert cause in events(content)[-1]["end"]["error"]
