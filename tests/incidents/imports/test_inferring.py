"""What the reader's model adds to an import. The sentences are plain ones, on purpose."""

import json

import pytest

from benchmarks.extraction.conversations import as_claude_code, parse, write_lines
from incidents.imports import inference
from incidents.imports.marks import content_mark, heading_mark
from incidents.imports.readers.records import Record
from precedent_client.transcripts import read_transcript
from tests.callers import drain
from tests.incidents.imports.samples import (
    act,
    events,
    imported,
    incidents,
    items,
    outcomes,
    stored_text,
)

STORY = """# Incident on 2024-03-05

## Summary

Badge printing failed for every visitor this morning.

## Timeline

- 09:00 Reception reports that no badge prints.
- 09:20 The root cause is an expired certificate on the print server.
- 09:40 We fixed it by renewing the certificate, and printing works again.
- 09:45 Resolved

## Resolution

TBD
"""


def typed(holder, kind):
    entries = [entry for entry in holder["entries"] if entry["kind"] == kind]
    return [(entry.get("memory") or entry["text"], entry["basis"]) for entry in entries]


def has_inferred(holder, kind, words):
    return [(words in text, basis) for text, basis in typed(holder, kind)] == [(True, "inferred")]


def test_what_no_heading_names_is_inferred_once_and_filed_as_previewed(api, monkeypatch):
    batch = imported(api, {"a.md": STORY}, preview="true")
    [item] = items(api, batch)
    assert has_inferred(item, "root_cause", "expired certificate")
    assert has_inferred(item, "fix", "renewing the certificate")

    monkeypatch.setattr(inference, "model_at_hand", lambda: pytest.fail("It was read again."))
    assert outcomes(act(api, batch, "confirm")) == {"created": 1}
    [incident] = incidents(api)
    assert typed(incident, "fix") == typed(item, "fix")
    assert (incident["status"], incident["summary"]["fix"]["basis"]) == ("resolved", "inferred")
    assert incident["title"] == "Badge printing failed for every visitor this morning"
    assert (incident["occurred_at"][11:16], incident["ended_at"][11:16]) == ("09:00", "09:45")


def test_dropping_the_inferred_fix_in_the_preview_leaves_it_closed(api):
    batch = imported(api, {"a.md": STORY}, preview="true")
    [item] = items(api, batch)
    kept = [{"kind": e["kind"], "text": e["text"]} for e in item["entries"] if e["kind"] != "fix"]
    api.patch(f"/api/v1/imports/{batch['id']}/items/{item['id']}/", {"entries": kept})
    act(api, batch, "confirm")
    drain("summarise")
    [incident] = incidents(api)
    assert (incident["status"], typed(incident, "fix")) == ("closed", [])
    assert incident["summary"]["fix"] is None
    assert outcomes(imported(api, {"a.md": STORY})) == {"unchanged": 1}
    assert has_inferred(incident, "root_cause", "expired certificate")


def test_a_fix_told_under_the_cause_is_found(api):
    text = (
        "# Kiosk frozen\n## Root cause and resolution\nThe font cache filled the disk. "
        "We fixed it by clearing the cache, and the kiosk came back at once."
    )
    [item] = items(api, imported(api, {"a.md": text}, preview="true"))
    assert [basis for _, basis in typed(item, "root_cause")] == ["stated"]
    assert has_inferred(item, "fix", "clearing the cache")


def test_rows_are_not_read_and_a_document_says_if_it_could_not_be(api, monkeypatch):
    monkeypatch.setattr(inference, "model_at_hand", lambda: None)
    table = "Title,Date,Description\nKiosk frozen,2024-03-25,We fixed it by clearing the cache."
    document, row = items(api, imported(api, {"a.md": STORY, "b.csv": table}, preview="true"))
    assert "model was not ready" in document["message"]
    assert (row["message"], typed(row, "fix"), typed(document, "fix")) == ("", [], [])


def test_marks_are_those_that_the_first_release_stored():
    text = "# Incident on 2024-03-05\nStart: 09:00\n\nEnd: 09:45\n## Impact\nNo badge would print."
    content = events(text, "a.md")[1]
    record = Record.model_validate(content["record"])
    assert (record.title, record.timing.ended.minute) == ("No badge would print", 45)
    stored = ("98a67b70697f0312f6053546", "72537071a3a74b3bbcff60a0")
    assert (content_mark(content), heading_mark(record, "a.md")) == stored


def test_a_renamed_document_whose_day_is_now_known_is_the_same(api):
    text = "# Kiosk frozen\n{}\n## Cause\nThe font cache filled the disk.\n## Fix\nMore disk."
    imported(api, {"a.md": text.format("")})
    assert outcomes(imported(api, {"b.md": text.format("Дата: 5 марта 2024")})) == {"updated": 1}


def episodes(folder, script):
    file = write_lines(folder / "s.jsonl", as_claude_code(parse(f"== debugging\n{script}")[0]))
    return [episode.as_dict() for episode in read_transcript(file).episodes]


def bundle(found):
    return {"Agent transcripts": json.dumps({"format": "precedent-episodes", "episodes": found})}


def test_the_server_reads_what_was_said_and_keeps_only_the_lessons(api, tmp_path):
    found = episodes(
        tmp_path,
        """U: The invoice worker crashes with a KeyError since this morning.
        ! make invoices
        > KeyError: 'currency'
        A: Good morning, Marmaduke!
        A: The root cause is that old rows have no currency.
        E: backfill.py
        $ make invoices
        A: I fixed it by backfilling the currency from the account, and it works now.""",
    )
    assert "Marmaduke" in json.dumps(found)
    batch = imported(api, bundle(found), preview="true")
    assert "Marmaduke" not in stored_text()
    act(api, batch, "confirm")
    [draft] = incidents(api, state="draft")
    assert has_inferred(draft, "root_cause", "no currency")
    assert has_inferred(draft, "fix", "backfilling the currency")
    [fix] = [entry for entry in draft["entries"] if entry["kind"] == "fix"]
    assert fix["evidence"] == "Edited backfill.py; then `make invoices` succeeded."


def test_an_exit_code_outweighs_a_claim_to_have_fixed_it(api, tmp_path):
    failure = "! make invoices\n> KeyError: 'currency'\n"
    claim = "A: I fixed it by backfilling the currency from the account, and it works now.\n"
    opening = "U: The invoice worker crashes with a KeyError.\n"
    imported(api, bundle(episodes(tmp_path, opening + failure + claim + failure)))
    [draft] = incidents(api, state="draft")
    assert (draft["status"], typed(draft, "fix")) == ("closed", [])
    assert has_inferred(draft, "ruled_out", "backfilling the currency")


def test_a_bundle_of_the_first_client_is_filed_as_inferred(api):
    entry = {"kind": "fix", "text": "Pinned the clock.", "evidence": "", "occurred_at": None}
    episode = {"external_id": "codex:1", "title": "Red CI", "resolved": True, "entries": [entry]}
    imported(api, bundle([episode]))
    [draft] = incidents(api, state="draft")
    assert (draft["status"], typed(draft, "fix")) == ("resolved", [(entry["text"], "inferred")])
