import pytest

from accounts.models import AdminLogEntry
from tests.callers import Caller, drain
from tests.incidents.imports import samples

UNDO = "/api/v1/key-changes/undo/"


def stored(caller):
    facts = caller.get("/api/v1/memories/", limit=1000)["results"]
    return {(f["memory"], f["thread_id"], f["worked_count"], f["verified_by"]) for f in facts}


def incidents(caller):
    return {(i["title"], i["status"]) for i in caller.get("/api/v1/incidents/")["results"]}


@pytest.fixture
def notes(lead):
    lead.post("/api/v1/incidents/", {"title": "Old", "prose": [f"Note {n}" for n in range(50)]})
    return [fact["id"] for fact in lead.get("/list")["results"]]


def test_all_that_a_key_did_goes_back_in_one_step_and_can_return(api, lead):
    fix = lead.file("Pool exhausted", fix="Raise the pool size")["entries"][0]["id"]
    lead.file("Disk full", fix="Prune the images")
    lead.post(f"/api/v1/memories/{fix}/verify/")
    before = stored(lead), incidents(lead)
    own = api.file("Made up", fix="Reboot everything")["entries"][0]["id"]
    for reused in (own, fix):
        tried = {"symptom": "Again", "outcome": "resolved", "reused_fix": reused}
        api.post("/api/v1/incidents/INC-2/attempts/", tried)
    api.put("/update", {"memory_id": fix, "text": "Drop the pool"})
    api.patch("/api/v1/incidents/INC-1/", {"title": "Renamed"})
    api.post("/api/v1/incidents/INC-2/merge/", {"into": "INC-1"})
    samples.upload(api, {"a.md": samples.MARKDOWN})
    api.delete("/delete", after="2000-01-01")
    after = stored(lead), incidents(lead)

    done = lead.post(UNDO, {"key_id": str(api.actor.key.pk)})
    drain("undo_work")

    assert (stored(lead), incidents(lead)) == before
    assert (done["undone"] + done["pending"], done["stayed"], done["left"]) == (8, 0, 0)
    assert lead.get("/api/v1/held-changes/")["count"] == 0
    assert AdminLogEntry.objects.filter(event="agent changes undone").count() == 1
    lead.post(UNDO, {"key_id": str(api.actor.key.pk)}, status=409)
    lead.post(f"/api/v1/changes/{done['change_id']}/undo/")
    assert (stored(lead), incidents(lead)) == after


def test_a_session_is_undone_alone_and_a_persons_edit_stays(api, lead, monkeypatch):
    monkeypatch.setattr("memory.review.agents.undoing._TURN_SECONDS", 0)
    api.add("Good")
    bad = [
        api.post("/add", {"text": text}, headers={"X-Session-Id": "s1"})["results"][0]["id"]
        for text in ("Bad", "Worse", "Half right")
    ]
    lead.put("/update", {"memory_id": bad[2], "text": "Put right"})
    seen = lead.get("/api/v1/key-changes/", session_id="s1")["results"]
    assert [each["facts"][0]["memory"] for each in seen] == ["Half right", "Worse", "Bad"]

    done = lead.post(UNDO, {"session_id": "s1"})
    assert (done["undone"], done["pending"], done["stayed"]) == (1, 2, 1)
    drain("undo_work")
    assert {text for text, *_ in stored(lead)} == {"Good", "Put right"}


def test_it_takes_a_person_and_a_name(project, api, lead):
    api.add("Something")
    Caller.agent(project, "admin").post(UNDO, {"key_id": str(api.actor.key.pk)}, status=403)
    lead.post(UNDO, {}, status=400)


def test_a_large_deletion_goes_to_those_who_get_the_audit(api, admin, notes, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example"
    for notice in ("audit", "closeout"):
        wanted = {"channel": "email", "address": f"{notice}@example.com", "notices": [notice]}
        admin.post("/api/v1/destinations/", {"name": notice, **wanted})
    api.delete("/delete", after="2000-01-01")
    drain("large_deletion", "deliver")
    assert [(mail.to, "removed 50 facts" in mail.subject) for mail in mailoutbox] == [
        (["audit@example.com"], True)
    ]


def test_emptying_a_project_is_announced_and_undone(api, lead, notes, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example"
    api.add("Its own note")
    assert api.delete("/delete", after="2000-01-01")
    drain("large_deletion", "mail_lead")

    [deletion] = lead.get("/api/v1/large-deletions/")["results"]
    assert deletion["removed"] == 51
    assert [(mail.to, "removed 51 facts" in mail.subject) for mail in mailoutbox] == [
        ([lead.user.email], True)
    ]
    lead.post(UNDO, {"key_id": deletion["key_id"], "large_deletion": True})
    assert len(stored(lead)) == 51
    assert lead.get("/api/v1/large-deletions/")["count"] == 0


def test_deleting_one_at_a_time_adds_up(api, lead, notes, settings):
    settings.LARGE_DELETION = 4
    counts = []
    for note in notes[:5]:
        api.delete(f"/api/v1/memories/{note}/")
        counts.append(lead.get("/api/v1/large-deletions/")["count"])
    assert counts == [0, 0, 0, 1, 1]
    lead.post(f"/api/v1/large-deletions/{api.actor.key.pk}/accept/")
    api.delete(f"/api/v1/memories/{notes[5]}/")
    assert lead.get("/api/v1/large-deletions/")["count"] == 0


def test_the_cap_refuses_whole_and_only_keys(api, lead, admin, notes):
    imported = samples.upload(lead, {"a.md": samples.MARKDOWN})["id"]
    admin.patch("/api/v1/project/", {"deletion_cap": 2})
    before = stored(lead)
    assert "2 facts in 24 hours" in api.delete("/delete", after="2000-01-01", status=403)["detail"]
    api.post(f"/api/v1/imports/{imported}/undo/", status=403)
    assert stored(lead) == before
    api.delete(f"/api/v1/memories/{notes[0]}/")
    api.post(f"/api/v1/memories/{notes[1]}/archive/")
    api.delete(f"/api/v1/memories/{notes[2]}/", status=403)
    assert lead.browser.post("/p/shop/incidents/1/delete/").status_code == 302
    assert len(stored(lead)) == len(before) - 50


def test_an_incident_without_facts_counts_against_the_cap(api, admin):
    admin.patch("/api/v1/project/", {"deletion_cap": 1})
    for title in ("Pool exhausted", "Disk full"):
        admin.file(title)
    api.delete("/api/v1/incidents/INC-1/")
    assert api.delete("/api/v1/incidents/INC-2/", status=403)["code"] == "deletion_cap"
