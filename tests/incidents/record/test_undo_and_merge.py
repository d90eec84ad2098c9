"""Undo, delete and merge take everything with them, and bring everything back."""

import pytest

from memory.models import Finding, Link
from tests.callers import drain

INCIDENTS = "/api/v1/incidents/"


def file_three(team):
    for name, day in zip("ABC", (1, 2, 3), strict=True):
        team.file(f"Outage {name}", fix=f"Fix {name}", occurred_at=f"2024-03-0{day}T09:00Z")


def test_undoing_a_closeout_takes_its_link_and_its_count(team, fix):
    team.file("Mail bounces")
    closed = team.close_out(fix, incident="INC-2", recurrence_of=["INC-1"])
    drain("link")
    assert team.counts(fix) == (2, 0) and Link.objects.filter(type="recurrence_of").exists()
    team.close_out(fix)  # Someone else's later reuse does not stand in the way.
    team.undo(closed)
    drain("link")
    assert team.counts(fix) == (2, 0) and team.incident("INC-2")["status"] == "open"
    assert list(Link.objects.filter(source_id=closed["incident"]["id"]).values("reason")) == []


def test_undoing_a_closeout_keeps_a_link_that_was_there_before(team, fix):
    team.file("Stalled again")
    team.act("INC-2", "links", {"incident": "INC-1", "type": "recurrence_of"})
    team.undo(team.close_out(fix, incident="INC-2", recurrence_of=["INC-1"]))
    assert Link.objects.filter(automatic=False).count() == 1


@pytest.mark.parametrize("retire", ["delete", "archive"])
def test_a_retired_repeat_counts_again_only_when_it_is_back(team, fix, retire):
    team.close_out(fix)
    team.close_out(fix, "failed")
    for label in ("INC-2", "INC-3"):
        team.delete(f"{INCIDENTS}{label}/") if retire == "delete" else team.act(label, "archive")
    assert team.counts(fix) == (1, 0)
    team.act("INC-2", "restore")
    assert team.counts(fix) == (2, 0)


def test_two_reports_of_one_repeat_count_once_while_they_are_merged(team, fix):
    team.close_out(fix)
    team.close_out(fix)
    team.act("INC-3", "merge", {"into": "INC-2"})
    assert team.counts(fix) == (2, 0)
    team.act("INC-2", "merge", {"into": "INC-1"})
    assert team.counts(fix) == (1, 0)
    team.unmerge("INC-3")
    assert team.counts(fix) == (2, 0)


def test_an_archived_or_undone_attempt_does_not_count(team, fix):
    team.file("Stalled again")
    failed = team.attempt("INC-2", "failed", reused_fix=fix["id"])
    worked = team.attempt("INC-2", "resolved", reused_fix=fix["id"])
    assert team.counts(fix) == (2, 1)
    team.post(f"/api/v1/attempts/{failed['id']}/archive/")
    team.undo(worked)
    assert team.counts(fix) == (1, 0)


def test_undoing_a_close_leaves_its_attempt_undecided_again(team, fix):
    team.file("Stalled again")
    tried = team.attempt("INC-2", "needs_investigation", reused_fix=fix["id"])
    team.act("INC-2", "close", {"resolving_attempt": tried["id"]})
    assert team.counts(fix) == (2, 0)
    team.undo(team.get(f"/api/v1/memories/{tried['fix_id']}/history/")["results"][-1])
    assert team.get(f"/api/v1/attempts/{tried['id']}/")["outcome"] == "needs_investigation"
    assert team.counts(fix) == (1, 0) and team.incident("INC-2")["fix"] is None


def test_restoring_one_fact_brings_back_all_that_went_with_its_incident(team):
    entries = team.file("Mail", symptoms=["Bounces", "A mistake"], fix="Mend the record")["entries"]
    team.delete(f"/delete/{entries[1]['id']}")
    team.delete(f"{INCIDENTS}INC-1/")
    team.post(f"/api/v1/memories/{entries[0]['id']}/restore/")
    assert team.texts("INC-1") == ["Bounces", "Mend the record"]


def test_what_was_added_to_an_archived_incident_comes_back_with_it(team, fix):
    team.act("INC-1", "archive", {"reason": "Old"})
    team.act("INC-1", "entries", {"gotchas": "The gateway buffers"})
    team.act("INC-1", "restore")
    assert team.texts("INC-1") == [fix["memory"], "The gateway buffers"]


def test_undo_puts_no_fact_in_force_in_a_deleted_incident(team, fix):
    deleted = team.delete(f"/delete/{fix['id']}")
    team.delete(f"{INCIDENTS}INC-1/")
    assert team.undo(deleted, status=409)["code"] == "changed_since"


def test_a_service_goes_with_the_last_record_on_it(team):
    team.undo(team.file("Mail bounces", service="postbox"))
    assert team.get("/api/v1/services/")["count"] == 0
    assert team.add("The postbox is full")["service"] is None


@pytest.mark.parametrize("order", [("INC-1", "INC-2"), ("INC-2", "INC-1")])
def test_a_chain_of_merges_comes_apart_in_either_order(team, order):
    file_three(team)
    team.act("INC-1", "merge", {"into": "INC-2"})
    team.act("INC-2", "merge", {"into": "INC-3"})
    for label in order:
        team.unmerge(label)
    for number, name in enumerate("ABC", start=1):
        assert team.texts(f"INC-{number}") == [f"Fix {name}"]
        assert team.incident(f"INC-{number}")["occurred_at"].startswith(f"2024-03-0{number}")


def test_unmerging_from_a_deleted_incident_brings_the_facts_back(team):
    file_three(team)
    team.act("INC-1", "merge", {"into": "INC-2"})
    team.delete(f"{INCIDENTS}INC-2/")
    refusal = team.act("INC-1", "entries", {"gotchas": "Late"}, status=409)
    assert "Restore INC-2, or unmerge INC-1" in refusal["detail"]
    team.unmerge("INC-1")
    team.act("INC-1", "entries", {"gotchas": "Late"})
    team.act("INC-2", "restore")
    assert (team.texts("INC-1"), team.texts("INC-2")) == (["Fix A", "Late"], ["Fix B"])


def test_links_follow_a_merge(team):
    file_three(team)
    team.act("INC-3", "links", {"incident": "INC-1"})
    team.act("INC-1", "merge", {"into": "INC-2"})
    assert b"Outage C" in team.browser.get("/p/shop/incidents/2/").content
    assert team.delete(f"{INCIDENTS}INC-3/links/INC-2/")["removed"] == 1


def test_undo_is_whole_when_a_correction_also_reached_the_title(team):
    (symptom,) = team.file(symptoms="Uplods hang")["entries"]
    corrected = {"memory_id": symptom["id"], "action": "correct", "text": "Uploads hang"}
    closeout = {"incident": "INC-1", "severity": "high", "fix": "Use rsync", "touched": [corrected]}
    team.undo(team.post("/api/v1/closeouts/", closeout))
    incident = team.incident("INC-1")
    assert (incident["title"], incident["status"], incident["severity"]) == (
        "Uplods hang",
        "open",
        "",
    )


def test_a_fix_that_others_have_tried_is_not_unmade(team):
    filed = team.file("Uploads stall", fix="Use rsync")
    team.close_out(filed["entries"][0])
    assert team.undo(filed, status=409)["code"] == "changed_since"


def test_archiving_an_incident_leaves_its_repeats_their_entries(team, fix):
    team.close_out(fix, fixes=fix["memory"])
    team.act("INC-1", "archive")
    assert team.incident("INC-2")["fix"] == fix["memory"]


def test_a_duplicate_returns_when_the_incident_of_the_one_that_was_kept_goes(team):
    one, other = (team.file(title, gotchas="The cache is per pod")["entries"][0] for title in "AB")
    finding = Finding.objects.create(
        project=team.project, type="duplicate", first_id=one["id"], second_id=other["id"]
    )
    keep = {"action": "keep", "finding_ids": [str(finding.pk)], "keep": other["id"]}
    team.post("/api/v1/decisions/", keep)
    team.delete(f"{INCIDENTS}INC-2/")
    assert [hit["id"] for hit in team.search("cache per pod")["results"]] == [one["id"]]
