"""What a person did outlasts a later import."""

import json

import pytest

from tests.guards.forms import form_in
from tests.incidents.imports.samples import (
    MARKDOWN,
    PARTS,
    TITLE,
    act,
    imported,
    incidents,
    items,
    outcomes,
    said,
    settled,
    stored_text,
)

LOG = (
    "Date,Title,Warum,Fix\n"
    "2024-03-25,Logins fail,The signing key lapsed,Renewed the key\n"
    "2024-03-26,Lunch order,Hunger,Pizza\n"
    "2024-03-27,Queue stuck,A poison message,Dropped it\n"
)
WITH_IDS = "Key," + LOG.replace("\n2024-03-2", "\nOPS-9,2024-03-2", 1).replace(
    "\n2024-03-26", "\nOPS-10,2024-03-26"
).replace("\n2024-03-27", "\nOPS-11,2024-03-27")
CAUSE = {"kind": "root_cause", "text": "Nobody owned the renewal calendar."}


def preview(api, files, **form):
    return imported(api, files, preview="true", **form)


def correct(api, batch, place, **correction):
    item = items(api, batch)[place]
    api.patch(f"/api/v1/imports/{batch['id']}/items/{item['id']}/", correction)
    return items(api, settled(api, batch))[place]


def correct_file(api, batch, place, **correction):
    file = batch["files"][place]
    settled(api, api.patch(f"/api/v1/imports/{batch['id']}/files/{file['id']}/", correction))


def entries_of(item):
    return [{"kind": entry["kind"], "text": entry["text"]} for entry in item["entries"]]


def told(api):
    """Each incident as a reader meets it."""
    return {
        each["title"]: (each["occurred_at"][:10], said(each, "root_cause"), said(each, "fix"))
        for each in incidents(api)
    }


def corrected_log(api, log=LOG):
    """A column is chosen, the first row retitled, redated and added to, and the second left out."""
    batch = preview(api, {"log.csv": log})
    correct_file(api, batch, 0, mapping={"Warum": "root_cause"}, service="auth")
    entries = [*entries_of(items(api, batch)[0]), CAUSE]
    correct(api, batch, 0, title="Key lapsed", occurred_at="2024-03-20", entries=entries)
    correct(api, batch, 1, skip=True)
    return act(api, batch, "confirm")


@pytest.mark.parametrize("log", [LOG, WITH_IDS], ids=["without ids", "with ids"])
def test_the_same_table_changes_nothing_and_the_report_says_what_was_remembered(api, log):
    corrected_log(api, log)
    before = incidents(api)
    again = imported(api, {"log.csv": log})
    assert outcomes(again) == {"unchanged": 2, "skipped": 1}
    renamed = preview(api, {"log (1).csv": log})
    assert renamed["files"][0]["remembered"] == ["mapping", "service"]
    assert "Warum" in renamed["files"][0]["message"]
    first, second, third = items(api, renamed)
    assert (first["title"], first["remembered"]) == (
        "Key lapsed",
        ["title", "occurred_at", "entries"],
    )
    assert CAUSE in entries_of(first)
    assert (second["remembered"], third["remembered"]) == (["skip"], [])
    assert outcomes(act(api, renamed, "confirm")) == {"unchanged": 2, "skipped": 1}
    assert incidents(api) == before


@pytest.mark.parametrize("log", [LOG, WITH_IDS], ids=["without ids", "with ids"])
def test_edited_cells_and_new_rows_arrive_beside_the_corrections(api, log):
    corrected_log(api, log)
    edited = log.replace("Renewed the key", "Automated it").replace("Pizza", "Soup")
    edited = edited.replace("Dropped it", "Parked it")
    edited += "OPS-12," * (log == WITH_IDS) + "2024-03-28,Disk full,Old logs,Pruned\n"
    again = imported(api, {"log.csv": edited})
    assert outcomes(again) == {"created": 1, "updated": 2, "skipped": 1}
    assert told(api) == {
        "Key lapsed": ("2024-03-20", ["The signing key lapsed", CAUSE["text"]], ["Automated it"]),
        "Queue stuck": ("2024-03-27", ["A poison message"], ["Parked it"]),
        "Disk full": ("2024-03-28", ["Old logs"], ["Pruned"]),
    }
    assert {incident["service"] for incident in incidents(api)} == {"auth"}


def test_what_was_remembered_can_be_changed_and_the_change_is_remembered(api):
    corrected_log(api)
    batch = preview(api, {"log.csv": LOG})
    correct_file(api, batch, 0, mapping={"Warum": "gotcha"})
    assert correct(api, batch, 0, forget=True)["title"] == "Logins fail"
    correct(api, batch, 1, skip=False)
    assert outcomes(act(api, batch, "confirm")) == {"created": 1, "updated": 2}
    assert outcomes(imported(api, {"log.csv": LOG})) == {"unchanged": 3}
    assert told(api)["Logins fail"] == ("2024-03-25", [], ["Renewed the key"])


def test_a_fresh_import_forgets_and_undoing_it_brings_the_choices_back(api):
    corrected_log(api)
    before = told(api)
    fresh = imported(api, {"log.csv": LOG}, fresh="true")
    assert list(told(api)) == ["Logins fail", "Lunch order", "Queue stuck"]
    act(api, fresh, "undo")
    assert outcomes(imported(api, {"log.csv": LOG})) == {"unchanged": 2, "skipped": 1}
    assert told(api) == before


def test_options_of_an_upload_are_remembered_but_not_those_of_a_discarded_preview(api):
    log = {"log.csv": "Date,Was,Wo,Warum\n03/04/2024,Mail bounced,In the relay,A blocklist\n"}
    mapping = json.dumps({"Wo": "title", "Warum": "root_cause"})
    imported(api, log, mapping=mapping, date_order="day_first")
    tried = preview(api, log, mapping=json.dumps({"Was": "title"}), date_order="month_first")
    assert outcomes(tried) == {"updated": 1}
    api.delete(f"/api/v1/imports/{tried['id']}/")
    assert outcomes(imported(api, log)) == {"unchanged": 1}
    assert told(api) == {"In the relay": ("2024-04-03", ["A blocklist"], [])}


def test_a_question_about_dates_is_asked_once(api):
    files = {
        "log.csv": "Date,Title\n03/04/2024,Queue stuck\n",
        "mail.md": "# Mail bounced\nDate: 02/01/2024\n\nCause: a blocklist.",
    }
    act(api, imported(api, files), "answer", {"date_order": "day_first"})
    again = imported(api, files)
    assert (again["status"], outcomes(again)) == ("done", {"unchanged": 2})


def test_left_out_files_stay_out_and_strangers_of_the_same_name_come_in(api):
    batch = preview(api, {"log.csv": LOG, "pm.md": MARKDOWN})
    correct_file(api, batch, 0, skip=True)
    correct_file(api, batch, 1, skip=True)
    act(api, batch, "confirm")
    assert outcomes(imported(api, {"log.csv": LOG})) == {"skipped": 3}
    edited = MARKDOWN.replace(PARTS["Resolution"], "We moved the report.")
    assert outcomes(imported(api, {"pm.md": edited})) == {"skipped": 1}
    strangers = {
        "log.csv": "Date,Title,Warum,Fix\n2025-01-20,Disk full,Old logs,Pruned\n",
        "pm.md": "# Thumbnails are blank\n\nCause: no codec.",
    }
    assert outcomes(imported(api, strangers)) == {"created": 2}


def test_a_document_keeps_its_corrections_when_it_is_edited(api):
    batch = preview(api, {"pm.md": MARKDOWN})
    kept = [entry for entry in entries_of(items(api, batch)[0]) if entry["kind"] != "root_cause"]
    correct(api, batch, 0, title="Pool exhausted", occurred_at="2024-03-10", entries=[*kept, CAUSE])
    act(api, batch, "confirm")
    assert outcomes(imported(api, {"pm.md": MARKDOWN})) == {"unchanged": 1}
    imported(api, {"pm.md": MARKDOWN.replace(PARTS["Resolution"], "We moved the report.")})
    assert told(api) == {
        "Pool exhausted": ("2024-03-10", [CAUSE["text"]], ["We moved the report."])
    }


def test_a_correction_of_case_alone_is_remembered(api):
    log = {"log.csv": "Date,Title,Fix\n2024-03-25,Copies fail,Run scp -p 2222\n"}
    imported(api, log)
    batch = preview(api, log)
    correct(api, batch, 0, entries=[{"kind": "fix", "text": "Run scp -P 2222"}])
    act(api, batch, "confirm")
    assert outcomes(imported(api, log)) == {"unchanged": 1}
    assert said(incidents(api)[0], "fix") == ["Run scp -P 2222"]


def test_rows_that_are_alike_keep_their_own_corrections(api):
    header, row = "Date,Title,Fix\n", "2024-03-25,Disk full,Pruned the logs\n"
    batch = preview(api, {"log.csv": header + row + row})
    correct(api, batch, 1, title="Disk full again")
    assert outcomes(act(api, batch, "confirm")) == {"created": 2}
    newer = "2024-03-25,Disk full,Pruned the images\n"
    again = imported(api, {"log.csv": header + newer + row + row})
    assert [(item["outcome"], item["title"]) for item in items(api, again)] == [
        ("created", "Disk full"),
        ("unchanged", "Disk full"),
        ("unchanged", "Disk full again"),
    ]


def test_remembering_keeps_no_text_so_a_purge_is_final(admin):
    corrected_log(admin)
    assert not any(
        words in stored_text("incidents.ImportItem", "incidents.ImportFile")
        for words in ("calendar", "Key lapsed", "Lunch")
    )
    [added] = [e for e in incidents(admin)[0]["entries"] if e["memory"] == CAUSE["text"]]
    admin.post(f"/api/v1/memories/{added['id']}/purge/", {})
    assert outcomes(imported(admin, {"log.csv": LOG})) == {"unchanged": 2, "skipped": 1}
    assert "calendar" not in stored_text()


def test_edits_of_an_incident_outlast_an_edited_row_until_a_preview_says_otherwise(api):
    imported(api, {"log.csv": LOG})
    edit = {"title": "Key lapsed", "occurred_at": "2024-03-20", "status": "open"}
    api.patch("/api/v1/incidents/INC-1/", edit | {"metadata": {"Warum": "Unknown"}})
    edited = {"log.csv": LOG.replace("Renewed the key", "Automated it")}
    assert outcomes(imported(api, edited)) == {"updated": 1, "unchanged": 2}
    first = api.get("/api/v1/incidents/INC-1/")
    assert (first["title"], first["status"], first["metadata"], said(first, "fix")) == (
        "Key lapsed",
        "open",
        {"Warum": "Unknown"},
        ["Automated it"],
    )
    batch = preview(api, edited)
    assert items(api, batch)[0]["title"] == "Key lapsed"
    correct(api, batch, 0, title="Logins fail")
    act(api, batch, "confirm")
    assert api.get("/api/v1/incidents/INC-1/")["title"] == "Logins fail"


def test_a_deleted_incident_stays_deleted_until_it_is_restored(api):
    files = {"log.csv": LOG, "pm.md": MARKDOWN}
    imported(api, files)
    api.post("/api/v1/incidents/INC-2/merge/", {"into": "INC-1"})
    api.delete("/api/v1/incidents/INC-1/")
    api.delete("/api/v1/incidents/INC-4/")
    again = imported(api, files | {"log.csv": LOG.replace("Renewed the key", "Automated it")})
    assert outcomes(again) == {"skipped": 3, "unchanged": 1}
    messages = [item["message"] for item in items(api, again) if item["outcome"] == "skipped"]
    assert [message[:17] for message in messages] == [f"INC-{n} was deleted" for n in (1, 1, 4)]
    assert list(told(api)) == ["Queue stuck"]
    api.post("/api/v1/incidents/INC-4/restore/")
    assert outcomes(imported(api, {"pm.md": MARKDOWN})) == {"unchanged": 1}
    assert TITLE in told(api)


def test_a_merged_row_does_not_overwrite_the_incident_that_it_went_into(api):
    imported(api, {"log.csv": LOG})
    api.post("/api/v1/incidents/INC-3/merge/", {"into": "INC-1"})
    before = told(api)
    for _ in range(2):
        assert outcomes(imported(api, {"log.csv": LOG})) == {"unchanged": 3}
    assert told(api) == before


def test_nothing_of_an_undone_import_clings_to_the_next(api):
    act(api, corrected_log(api), "undo")
    assert outcomes(imported(api, {"log.csv": LOG})) == {"created": 3}
    assert told(api)["Logins fail"] == ("2024-03-25", [], ["Renewed the key"])
    assert not any(incident["service"] for incident in incidents(api))


def test_undo_counts_and_names_the_incidents_that_stay(api):
    batch = imported(api, {"log.csv": LOG, "pm.md": MARKDOWN})
    api.patch("/api/v1/incidents/INC-4/", {"service": "ledger"})
    api.post("/api/v1/incidents/INC-3/entries/", {"fixes": ["Added a dead-letter queue"]})
    api.delete("/api/v1/incidents/INC-2/")
    assert act(api, batch, "undo")["kept"] == len(incidents(api)) == 2
    assert [item["kept"] for item in items(api, batch)] == [False, False, True, True]


def test_an_end_before_the_start_is_left_out_with_a_warning(api):
    log = (
        "Key,Title,Date,Ended\nOPS-1,Queue stuck,2024-03-25,2024-03-20\n"
        "OPS-2,Disk full,2024-03-25,2024-03-26\nOPS-3,Mail bounced,,2024-03-27\n"
    )

    def times():
        return [(i["occurred_at"][8:10], (i["ended_at"] or "")[8:10]) for i in incidents(api)]

    assert "before its start" in items(api, imported(api, {"log.csv": log}))[0]["message"]
    assert times() == [("25", ""), ("25", "26"), ("27", "27")]
    moved = imported(api, {"log.csv": log.replace("full,2024-03-25", "full,2024-03-28")})
    assert outcomes(moved) == {"updated": 1, "unchanged": 2}
    assert times() == [("25", ""), ("27", "27"), ("28", "")]


def test_confirm_takes_what_was_changed_on_screen_and_no_more(lead):
    batch = preview(lead, {"other.csv": "Date,Title\n2023-01-20,Disk full\n", "log.csv": LOG})
    page = f"/p/{lead.project.slug}/imports/{batch['id']}/"
    confirm = f"{page}confirm/"
    form = form_in(lead.browser.get(page), confirm)
    correct_file(lead, batch, 1, service="auth")

    refusal = lead.browser.post(confirm, form | {"1-column-2": "title"})
    assert (refusal.status_code, incidents(lead)) == (400, [])
    assert "not Title and Warum" in refusal.text

    lead.browser.post(confirm, form | {"1-column-2": "root_cause", "skip": "on"})
    assert outcomes(settled(lead, batch)) == {"created": 3, "skipped": 1}
    first = incidents(lead)[0]
    assert (first["service"], said(first, "root_cause")) == ("auth", ["The signing key lapsed"])


def test_the_page_of_a_row_shows_what_is_remembered_and_drops_it(lead):
    corrected_log(lead)
    batch = preview(lead, {"log.csv": LOG})
    base = f"/p/{lead.project.slug}/imports/{batch['id']}/items"
    first, second, _ = (f"{base}/{item['id']}/" for item in items(lead, batch))
    assert lead.browser.get(second).context["values"]["skip"]
    lead.browser.post(second, {"kind": "fix", "text": "Pizza", "evidence": ""})
    lead.browser.post(first, {"title": "Key lapsed", "forget": "on"})
    act(lead, batch, "confirm")
    assert list(told(lead)) == ["Logins fail", "Lunch order", "Queue stuck"]
