import json

import pytest

from foundation.models import Job
from foundation.work.queue import Priority
from incidents.imports import jobs
from tests.incidents.imports import samples
from tests.incidents.imports.samples import (
    MARKDOWN,
    PARTS,
    SHEET,
    TITLE,
    act,
    as_csv,
    as_zip,
    imported,
    incidents,
    items,
    outcomes,
    said,
    settled,
    stored_text,
    upload,
)

OTHER = "# Thumbnails are blank\n\nDate: 2024-05-06\n\n## Cause\nThe codec was removed.\n"
EDITED = MARKDOWN.replace(PARTS["Resolution"], "We moved the report to a replica.")
AMBIGUOUS = "Date,Title,Fix\n03/04/2024,Queue stuck,Restarted it\n05/05/2024,Disk full,Pruned\n"


def test_a_zip_is_filed_with_dates_and_sources_and_a_bad_file_stops_nothing(api):
    archive = as_zip(
        {
            "2024/check out.md": MARKDOWN,
            "2024/scan.pdf": samples.as_pdf([]),
            "2024/graph.png": b"\x89PNG",
            "__MACOSX/._x": b"\0",
            "jira.csv": samples.JIRA,
        }
    )
    batch = imported(api, {"history.zip": archive}, source_url="https://wiki.example/pm")
    assert (batch["status"], batch["progress"]) == ("done", 1)
    assert outcomes(batch) == {"created": 3, "failed": 1, "skipped": 1}
    assert "OCR" in next(file["message"] for file in batch["files"] if file["status"] == "failed")
    assert [(item["file"], item["row"]) for item in items(api, batch)] == [
        ("2024/check out.md", None),
        ("jira.csv", 2),
        ("jira.csv", 3),
    ]
    checkout = incidents(api)[0]
    assert (checkout["title"], checkout["occurred_at"][:10]) == (TITLE, "2024-03-14")
    assert checkout["source_url"] == "https://wiki.example/pm/2024/check%20out.md"
    assert {entry["occurred_at"][:10] for entry in checkout["entries"]} == {"2024-03-14"}
    assert api.recall("quokka dashboard")["incidents"][0]["id"] == checkout["id"]
    assert "quokka" not in stored_text("incidents.ImportItem", "incidents.ImportFile")


def test_importing_again_updates_and_keeps_what_people_corrected(api):
    imported(api, {"postmortem.md": MARKDOWN})
    [incident] = incidents(api)
    api.patch(f"/api/v1/incidents/{incident['id']}/", {"title": "Ledger pool exhausted"})
    assert outcomes(imported(api, {"renamed.html": samples.HTML})) == {"unchanged": 1}
    assert outcomes(imported(api, {"postmortem.md": EDITED})) == {"updated": 1}
    [incident] = incidents(api)
    assert incident["title"] == "Ledger pool exhausted"
    assert said(incident, "fix") == ["We moved the report to a replica."]


def test_a_corrected_title_or_date_is_still_the_same_incident(api):
    imported(api, {"pm.md": MARKDOWN})
    imported(api, {"pm.md": (retitled := MARKDOWN.replace("Zürich", "Geneva"))})
    imported(api, {"pm.md": retitled.replace("14 March", "15 March")})
    [incident] = incidents(api)
    assert ("Geneva" in incident["title"], incident["occurred_at"][:10]) == (True, "2024-03-15")


def test_different_files_that_share_a_name_stay_apart(api):
    recurrence = f"# {TITLE}\n## Summary\nOn 2 June 2024 a certificate lapsed.\n"
    for text in (MARKDOWN, OTHER, recurrence):
        assert outcomes(imported(api, {"postmortem.md": text})) == {"created": 1}
    for row in ("1,Queue stuck,2024-01-20", "1,Disk full,2024-02-20"):
        assert outcomes(imported(api, {"log.csv": f"ID,Title,Date\n{row}\n"})) == {"created": 1}
    edited = "ID,Title,Date,Fix\n1,Disk full,2024-02-20,Pruned\n"
    assert outcomes(imported(api, {"log.csv": edited})) == {"updated": 1}
    assert len(incidents(api)) == 5


def test_rows_that_share_an_id_or_look_like_a_footer_are_all_kept(api):
    log = (
        "Title,ID,Date\nQueue stuck,7,2024-01-20\nDisk full,7,2024-01-20\n"
        "Source maps are missing,,\n#12 Logins fail,,\nSource: the pager,,\n"
    )
    assert outcomes(imported(api, {"log.csv": log})) == {"created": 4}
    assert outcomes(imported(api, {"log.csv": log})) == {"unchanged": 4}


def test_rows_without_ids_are_matched_whatever_their_order(api):
    twin = [*SHEET[1][:3], "A clock drifted", "Restarted NTP"]
    assert outcomes(imported(api, {"log.csv": as_csv([*SHEET, twin, twin])})) == {
        "created": 3,
        "skipped": 1,
    }
    rows = [SHEET[0], twin, [*SHEET[2][:4], "Added a lock"], SHEET[1]]
    assert outcomes(imported(api, {"log.csv": as_csv(rows)})) == {"updated": 1, "unchanged": 2}


def test_undo_takes_back_new_and_updated_incidents_and_importing_again_restores_them(api):
    imported(api, {"pm.md": MARKDOWN})
    files = {"pm.md": EDITED, "other.md": OTHER}
    batch = imported(api, files)
    assert act(api, batch, "undo")["status"] == "undone"
    [incident] = incidents(api)
    assert said(incident, "fix") == [PARTS["Resolution"]]
    assert not api.recall("codec thumbnails")["incidents"]
    api.post(f"/api/v1/imports/{batch['id']}/undo/", status=409)
    assert outcomes(imported(api, files)) == {"created": 1, "updated": 1}
    checkout, other = incidents(api)
    assert said(checkout, "fix") == ["We moved the report to a replica."]
    assert said(other, "root_cause") == ["The codec was removed."]


def test_undo_keeps_what_a_person_has_changed(api):
    batch = imported(api, {"other.md": OTHER})
    cause = next(e for e in incidents(api)[0]["entries"] if e["kind"] == "root_cause")
    api.put("/update", {"memory_id": cause["id"], "text": "The codec was too old."})
    assert act(api, batch, "undo")["kept"] == 1
    assert said(incidents(api)[0], "root_cause") == ["The codec was too old."]


def test_a_preview_files_nothing_until_it_is_corrected_and_confirmed(api):
    table = "Wann,Was,Abhilfe\n2024-03-25,Logins fail,Renewed the key\n2024-03-26,Noise here,None\n"
    batch = imported(api, {"log.csv": table, "pm.md": MARKDOWN}, preview="true")
    assert (batch["status"], outcomes(batch), incidents(api)) == ("preview", {"created": 3}, [])
    base = f"/api/v1/imports/{batch['id']}"
    file = f"{base}/files/{batch['files'][0]['id']}/"
    assert "Remedy" in api.patch(file, {"mapping": {"Remedy": "fix"}}, status=400)["detail"]
    api.patch(file, {"mapping": {"abhilfe": "fix"}, "service": "auth"})
    _, noise, document = items(api, batch)
    api.patch(f"{base}/items/{noise['id']}/", {"skip": True})
    api.patch(f"{base}/items/{document['id']}/", {"title": "Pool exhausted"})
    assert outcomes(act(api, batch, "confirm")) == {"created": 2, "skipped": 1}
    checkout, logins = incidents(api)
    assert checkout["title"] == "Pool exhausted"
    assert (logins["service"], said(logins, "fix")) == ("auth", ["Renewed the key"])
    api.post(f"{base}/confirm/", status=409)


def test_a_dry_run_of_an_update_changes_nothing(api):
    imported(api, {"pm.md": MARKDOWN})
    before = incidents(api)
    batch = imported(api, {"pm.md": EDITED}, dry_run="true")
    assert outcomes(batch) == {"updated": 1}
    assert incidents(api) == before
    api.delete(f"/api/v1/imports/{batch['id']}/")
    assert "replica" not in stored_text()


def test_an_ambiguous_date_is_asked_about(api):
    document = "# Mail bounced\nDate: 02/01/2024\n\nCause: a blocklist."
    batch = imported(api, {"log.csv": AMBIGUOUS, "mail.md": document})
    assert (batch["status"], outcomes(batch)) == ("needs_answer", {"created": 2, "waiting": 1})
    assert "03/04/2024" in batch["files"][0]["question"]
    batch = act(api, batch, "answer", {"date_order": "day_first"})
    assert (batch["status"], outcomes(batch)) == ("done", {"created": 3})
    days = [incident["occurred_at"][:10] for incident in incidents(api)]
    assert days == ["2024-01-02", "2024-04-03", "2024-05-05"]


def test_a_mapping_and_date_order_can_come_with_the_upload(api):
    imported(
        api, {"log.csv": AMBIGUOUS}, date_order="month_first", mapping=json.dumps({"Fix": "gotcha"})
    )
    queue = incidents(api)[0]
    assert (queue["occurred_at"][:10], said(queue, "gotcha")) == ("2024-03-04", ["Restarted it"])


def test_a_cover_sheet_is_left_out(api):
    book = samples.as_xlsx(Cover=[["Prepared by"], ["The platform team"]], Log=SHEET)
    batch = imported(api, {"log.xlsx": book})
    assert [file["status"] for file in batch["files"]] == ["skipped", "read"]
    assert len(incidents(api)) == 2


def test_a_large_import_goes_on_in_slices_behind_new_facts(api, monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_SECONDS", 0)
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)
    batch = upload(
        api, {"log.csv": "Title,Fix\n" + "".join(f"Fault {n},Fix {n}\n" for n in range(4))}
    )
    assert (batch["status"], batch["progress"]) == ("running", 0.25)
    assert api.client.get("/healthz").json()["pending"]
    api.add("A new fact")
    assert Job.objects.order_by("priority").first().priority == Priority.EMBED
    assert outcomes(settled(api, batch)) == {"created": 4}
    assert act(api, batch, "undo")["status"] == "undone"
    assert incidents(api) == []


def test_secrets_never_reach_storage_even_in_a_preview(api):
    token, password = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8", "Zx9" + "qLm2Vb7Tr4"
    files = {
        f"{token}.md": f"# Leak of {token}\n## Fix\n```\npassword: {password}\n```\n",
        "log.csv": f"Title,Password,{token}\nLogin fails,{password},x\n",
        "page.html": f"<html><h1>Leak</h1><p>It was <b>{token[:9]}</b>{token[9:]} all along.",
    }
    batch = imported(api, {"all.zip": as_zip(files)}, preview="true")
    assert batch["redacted"]
    staged = stored_text()
    assert outcomes(act(api, batch, "confirm")) == {"created": 3}
    assert not any(secret in staged + stored_text() for secret in (token[4:], password))


def test_a_failed_iteration_is_a_dead_end(api):
    imported(api, {"debug_manifest.md": samples.MANIFEST})
    [incident] = incidents(api)
    assert said(incident, "fix") == ["Added a regex extractor for the token."]
    assert "Set the Referer header on the sampler." in said(incident, "ruled_out")
    assert outcomes(imported(api, {"debug_manifest.md": samples.MANIFEST})) == {"unchanged": 1}
    another_run = samples.MANIFEST.replace("run-77", "run-78")
    assert outcomes(imported(api, {"debug_manifest.md": another_run})) == {"created": 1}


def test_lessons_are_verified_only_by_a_person(api, lead):
    def verified():
        return [bool(fact["verified_at"]) for fact in api.get("/list", kind="fix")["results"]]

    imported(api, {"lessons.md": samples.LESSONS})
    assert verified() == [False] * 4
    imported(lead, {"lessons.md": samples.LESSONS})
    assert verified() == [True] * 4


def test_drafts_are_accepted_or_discarded_in_bulk(api, outsider):
    files = {"pm.md": MARKDOWN, "other.md": OTHER}
    imported(api, files, draft="true")
    assert incidents(api) == []
    other, checkout = api.get("/api/v1/drafts/")["results"]
    outsider.post("/api/v1/drafts/accept/", {"ids": [other["id"]]}, status=404)
    api.post("/api/v1/drafts/accept/", {}, status=400)
    api.post("/api/v1/drafts/discard/", {"ids": [other["id"]]})
    assert api.post("/api/v1/drafts/accept/", {"all": True})["count"] == 1
    assert outcomes(imported(api, files, draft="true")) == {"unchanged": 1, "skipped": 1}
    [accepted] = incidents(api)
    assert (accepted["id"], said(accepted, "fix")) == (checkout["id"], [PARTS["Resolution"]])


def test_another_project_cannot_see_or_steer_an_import(api, outsider):
    batch = imported(api, {"other.md": OTHER}, preview="true")
    outsider.get(f"/api/v1/imports/{batch['id']}/items/", status=404)
    outsider.post(f"/api/v1/imports/{batch['id']}/confirm/", status=404)
    assert outsider.get("/api/v1/imports/")["count"] == 0


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [(b"\x00\x01\x02\x03" * 99, 400, "not text"), (as_zip({"a.md": "x" * 9000}), 413, "limit")],
    ids=["binary", "bomb"],
)
def test_a_lone_bad_file_is_refused_and_leaves_nothing(api, settings, content, status, cause):
    settings.MAX_ARCHIVE_BYTES = 8000
    assert cause in upload(api, {"a": content}, status=status)["detail"]
    assert api.get("/api/v1/imports/")["count"] == 0


def test_the_drafts_page_accepts_the_chosen_ones(lead):
    imported(lead, {"pm.md": MARKDOWN, "other.md": OTHER}, draft="true")
    page, browser = f"/p/{lead.project.slug}/drafts/", lead.browser
    other, _ = browser.get(page).context["page"].results
    assert browser.post(page, {"action": "accept"}).status_code == 400
    browser.post(page, {"action": "accept", "ids": [other.id]})
    browser.post(page, {"action": "discard all"})
    assert [incident["title"] for incident in incidents(lead)] == ["Thumbnails are blank"]
    assert lead.get("/api/v1/drafts/")["count"] == 0
