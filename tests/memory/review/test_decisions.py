from concurrent.futures import ThreadPoolExecutor
from uuid import UUID, uuid4

import pytest
from django.db import connection

from foundation.errors import Conflict
from memory.models import Decision, Link
from memory.review import actions
from memory.store.trust import record_reuse
from tests.callers import Caller
from tests.memory.review.pairs import (
    LONG,
    LONG_AGAIN,
    SHORT,
    conflict,
    current_texts,
    decide,
    findings,
    reread,
    undo,
)

MERGED = "The retry backoff starts at 30 s and grows to 2 min."


def test_keeping_one_retires_the_other_and_can_be_undone(lead):
    (short, long), ids = conflict(lead)
    decision = decide(lead, "keep", ids, keep=long["id"])
    assert reread(lead, short)["superseded_by"] == long["id"]
    assert [hit["memory"] for hit in lead.search(SHORT)["results"]] == [LONG]
    assert findings(lead) == []
    assert findings(lead, status="resolved")[0]["decision_id"] == decision["id"]

    assert undo(lead, decision)["undone_at"]
    assert current_texts(lead) == [LONG, SHORT]
    assert [each["id"] for each in findings(lead)] == ids
    assert undo(lead, decision, status=409)["code"] == "undone"


def test_a_merged_fact_replaces_a_whole_cluster(lead):
    facts, ids = conflict(lead, SHORT, LONG, LONG_AGAIN, topics=["retries"])
    (cluster,) = lead.get("/api/v1/findings/clusters/")["results"]
    assert sorted(cluster["finding_ids"]) == sorted(ids)
    decision = decide(lead, "merge", ids, text=MERGED)
    (merged,) = lead.get("/list")["results"]
    assert (merged["memory"], merged["service"]) == (MERGED, "billing")
    assert merged["topics"] == ["retries"]
    assert {reread(lead, fact)["superseded_by"] for fact in facts} == {merged["id"]}
    assert findings(lead) == []

    undo(lead, decision)
    assert current_texts(lead) == [LONG_AGAIN, LONG, SHORT]
    assert len(findings(lead)) == 3


def test_a_cluster_is_left_whole_when_one_member_has_changed(lead):
    facts, ids = conflict(lead, SHORT, LONG, LONG_AGAIN)
    lead.put("/update", {"memory_id": facts[2]["id"], "text": "The retry backoff is 150 seconds."})
    read = {fact["id"]: fact["revision"] for fact in facts}
    assert decide(lead, "merge", ids, 409, text=MERGED, revisions=read)["code"] == "stale_revision"
    lead.delete(f"/delete/{facts[2]['id']}")
    assert decide(lead, "merge", ids, 409, text=MERGED)["code"] == "retired"
    assert current_texts(lead) == [LONG, SHORT]


def test_the_survivor_keeps_links_and_the_confirmations_of_its_duplicates(lead, project):
    (short, long, again), ids = conflict(lead, SHORT, LONG, LONG_AGAIN, kind="fix")
    here, there, elsewhere = (UUID(lead.file(title)["id"]) for title in ("One", "Two", "Three"))
    linked = uuid4()
    for fix, thread in ((long, here), (again, here), (again, there), (short, elsewhere)):
        record_reuse(lead.actor, fix["id"], thread, worked=True)
    lead.post(f"/api/v1/memories/{again['id']}/verify/")
    Link.objects.create(
        project=project, level="fact", type="resolves", source_id=again["id"], target_id=linked
    )
    decision = decide(lead, "keep", ids, keep=long["id"])
    survivor = reread(lead, long)
    assert (survivor["worked_count"], survivor["verified_by"]) == (3, lead.user.email)
    assert Link.objects.filter(source_id=long["id"], target_id=linked).exists()

    undo(lead, decision)
    assert (reread(lead, long)["worked_count"], reread(lead, long)["verified_by"]) == (2, "")
    assert [str(link.source_id) for link in Link.objects.filter(target_id=linked)] == [again["id"]]


def test_an_incident_does_not_lose_its_fix_to_a_loose_copy(lead):
    incident = lead.file("Retry storm", service="billing", text=f"Fix: {LONG}")
    loose = lead.add(LONG_AGAIN, "fix", service="billing")
    decide(lead, "keep", [findings(lead)[0]["id"]], keep=loose["id"])
    entries = lead.get(f"/api/v1/incidents/{incident['id']}/")["entries"]
    assert [(entry["memory"], entry["worked_count"]) for entry in entries] == [(LONG_AGAIN, 1)]


def test_a_dismissed_pair_returns_only_when_its_text_changes(lead):
    (short, _), ids = conflict(lead)
    decide(lead, "both_true", ids)
    assert not reread(lead, short)["disputed"]
    lead.put("/update", {"memory_id": short["id"], "kind": "gotcha"})
    lead.delete(f"/delete/{short['id']}")
    assert findings(lead) == []
    lead.post(f"/api/v1/memories/{short['id']}/restore/")
    assert findings(lead) == []
    lead.put("/update", {"memory_id": short["id"], "text": "The retry backoff is 45 s."})
    assert [each["reason"] for each in findings(lead)] == ["45 s against 2 min"]


def test_dismissing_and_deferring_can_be_undone(lead):
    (short, _), ids = conflict(lead)
    undo(lead, decide(lead, "both_true", ids))
    deferral = decide(lead, "defer", ids, days=3)
    assert findings(lead)[0]["deferred_until"]
    assert reread(lead, short)["disputed"]
    undo(lead, deferral)
    assert findings(lead)[0]["deferred_until"] is None


def test_an_undo_never_discards_a_later_edit(lead):
    _, ids = conflict(lead)
    decision = decide(lead, "merge", ids, text=MERGED)
    lead.put("/update", {"memory_id": decision["survivor_id"], "text": "Backoff doubles."})
    assert undo(lead, decision, status=409)["code"] == "changed_since"
    assert current_texts(lead) == ["Backoff doubles."]


def test_restoring_the_retired_side_reopens_the_finding(lead):
    (short, long), ids = conflict(lead)
    decide(lead, "keep", ids, keep=long["id"])
    assert findings(lead) == []
    lead.post(f"/api/v1/memories/{short['id']}/restore/")
    assert [each["id"] for each in findings(lead)] == ids


@pytest.mark.django_db(transaction=True)
def test_of_two_leads_deciding_at_once_one_wins_and_the_other_is_told(lead, project):
    facts, ids = conflict(lead)

    def keep(actor, fact):
        wanted = actions.NewDecision(action="keep", finding_ids=ids, keep=fact["id"])
        try:
            return actions.decide(actor, wanted).value.action
        except Conflict as refusal:
            return refusal.code
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        outcomes = threads.map(keep, [lead.actor, Caller.person(project, "lead").actor], facts)
        assert sorted(outcomes) == ["decided", "keep"]
    assert len(current_texts(lead)) == Decision.objects.count() == 1


def test_only_a_lead_of_the_project_decides(lead, api, outsider):
    _, ids = conflict(lead)
    decide(api, "both_true", ids, 403)
    decide(outsider, "both_true", ids, 404)
    decision = decide(lead, "both_true", ids)
    undo(api, decision, 403)
    undo(outsider, decision, 404)


def test_a_malformed_decision_names_its_fault(lead):
    (short, _), ids = conflict(lead)
    _, apart = conflict(lead, service="mailer")
    assert "text is needed" in decide(lead, "merge", ids, 400)["detail"]
    assert "keep goes only" in decide(lead, "defer", ids, 400, keep=short["id"])["detail"]
    assert decide(lead, "keep", apart, 400, keep=short["id"])["detail"].startswith("keep:")
    assert decide(lead, "both_true", ids + apart, 400)["detail"].startswith("finding_ids:")


def test_a_merged_fact_is_redacted(lead):
    _, ids = conflict(lead)
    secret = "ghp_" + "a1B2c3" * 6
    assert decide(lead, "merge", ids, text=f"Retry with the token {secret}")["redacted"]
    assert secret not in current_texts(lead)[0]
