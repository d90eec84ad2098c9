from datetime import timedelta

import pytest
from django.conf import settings as configured
from django.utils import timezone

from memory.audit.jobs import open_due
from memory.models import Audit, AuditItem, Memory
from memory.store.trust import record_reuse
from tests.callers import Caller
from tests.memory.review.pairs import LONG, SHORT, conflict, current_texts, reread


def ago(days):
    return timezone.now() - timedelta(days=days)


def set_columns(fact, **columns):
    Memory.objects.filter(pk=fact["id"]).update(**columns)


def open_audit(lead):
    return lead.post("/api/v1/audits/")


def codes(audit):
    return {item["memory"]["memory"]: item["reasons"][0]["code"] for item in audit["items"]}


def answer(caller, item, action, status=200, **fields):
    path = f"/api/v1/audit-items/{item['id']}/answer/"
    return caller.post(path, {"action": action, **fields}, status=status)


def assign(caller, item, email, status=200):
    path = f"/api/v1/audit-items/{item['id']}/assignee/"
    return caller.put(path, {"assignee": email}, status=status)


def hotfixes(lead, count):
    for number in range(count):
        set_columns(lead.add(f"Hotfix {number} is in place.", "fix"), use_count=count - number)


def test_each_kind_of_risk_is_audited_with_its_reason(lead):
    conflict(lead)
    long_ago = ago(200).isoformat()
    set_columns(lead.add("Often used", occurred_at=long_ago), use_count=9)
    set_columns(lead.add("Lapsed"), expires_at=ago(2))
    lead.add("Forgotten", occurred_at=long_ago)
    lead.add("Deploy freeze for the sale", "constraint")
    tried_in = lead.file("Mail bounces")["id"]
    record_reuse(lead.actor, lead.add("Did not help", "fix")["id"], tried_in, worked=False)
    lead.post("/api/v1/feedback/", {"memory_id": lead.add("Misled")["id"], "verdict": "wrong"})
    set_columns(
        lead.add("Often used, and verified", occurred_at=long_ago), use_count=9, verified_at=ago(5)
    )
    lead.add("New and harmless")
    prose = lead.file("Old outage", text="Nobody reads this.", occurred_at=long_ago)["entries"][0]
    set_columns(prose, recorded_at=ago(200))

    audit = open_audit(lead)
    assert codes(audit) == {
        "Did not help": "failed",
        "Misled": "unhelpful",
        "Lapsed": "expired",
        "Often used": "stale",
        SHORT: "disputed",
        LONG: "disputed",
        "Deploy freeze for the sale": "temporary",
        "Forgotten": "unused",
    }
    first, *_, last = codes(audit)
    assert (first, last) == ("Did not help", "Forgotten")
    assert "Recalled 9 times, yet unverified for 6 months" in str(audit)

    for item in audit["items"]:
        answer(lead, item, "confirm")
    assert open_audit(lead)["summary"] == "No fact needed a second look."


def test_answers_change_the_facts_and_are_summed_up(lead):
    hotfixes(lead, 6)
    audit = open_audit(lead)
    true, wrong, gone, later, deleted, _ = audit["items"]
    assert answer(lead, true, "confirm")["memory"]["verified_by"] == lead.user.email
    corrected = answer(lead, wrong, "correct", text="The patch is upstream.")["memory"]
    assert (corrected["memory"], bool(corrected["verified_at"])) == ("The patch is upstream.", True)
    assert "reason is needed" in answer(lead, gone, "archive", 400)["detail"]
    assert answer(lead, gone, "archive", reason="Reverted")["memory"]["state_reason"] == "Reverted"
    assert answer(lead, later, "snooze", days=40)["snoozed_until"]
    lead.delete(f"/delete/{deleted['memory']['id']}")
    assert answer(lead, true, "snooze", 409)["code"] == "decided"
    assert answer(lead, deleted, "confirm", 409)["code"] == "retired"

    closed = lead.post(f"/api/v1/audits/{audit['id']}/close/")
    assert (closed["done"], closed["total"]) == (5, 6)
    assert closed["summary"] == (
        "1 still true, 1 corrected, 1 archived, 1 snoozed, 1 retired elsewhere, 1 carried over."
    )
    assert answer(lead, audit["items"][-1], "confirm", 409)["code"] == "closed"


def test_an_expired_fact_that_is_still_true_returns_to_recall_until_that_is_undone(lead):
    set_columns(fact := lead.add("The mirror is read-only."), expires_at=ago(1))
    lead.put("/update", {"memory_id": fact["id"], "topics": ["mirror"]})
    assert current_texts(lead) == []
    (item,) = open_audit(lead)["items"]
    answer(lead, item, "confirm")
    assert current_texts(lead) == [fact["memory"]]
    assert lead.delete(f"/api/v1/audit-items/{item['id']}/answer/")["outcome"] == "pending"
    assert current_texts(lead) == []


def test_nobody_vouches_for_wording_they_did_not_see(lead):
    hotfixes(lead, 1)
    (item,) = open_audit(lead)["items"]
    lead.put("/update", {"memory_id": item["memory"]["id"], "text": "Something else."})
    assert answer(lead, item, "confirm", 409, revision=1)["code"] == "stale_revision"


def test_what_is_left_leads_the_next_audit_and_a_snooze_ends(lead, settings):
    settings.AUDIT_SIZE = 2
    hotfixes(lead, 3)
    snoozed, left = open_audit(lead)["items"]
    answer(lead, snoozed, "snooze")
    assign(lead, left, lead.user.email)
    set_columns(lead.add("Lapsed"), expires_at=ago(2))
    carried, fresh = open_audit(lead)["items"]
    assert carried["memory"]["id"] == left["memory"]["id"]
    assert (carried["times_carried"], carried["assignee"]) == (1, lead.user.email)
    assert fresh["memory"]["memory"] == "Lapsed"

    settings.AUDIT_SIZE = 20
    AuditItem.objects.exclude(snoozed_until=None).update(snoozed_until=ago(1))
    assert snoozed["memory"]["memory"] in codes(open_audit(lead))


def test_an_engineer_answers_only_what_is_assigned_to_them(lead, project, outsider):
    hotfixes(lead, 2)
    engineer = Caller.person(project, "engineer")
    engineer.post("/api/v1/audits/", status=403)
    mine, other = open_audit(lead)["items"]
    assign(engineer, mine, engineer.user.email, 403)
    assign(lead, mine, outsider.user.email, 400)
    assign(lead, mine, engineer.user.email)
    answer(engineer, other, "confirm", 403)
    answer(outsider, other, "confirm", 404)
    answer(Caller.agent(project, "admin"), other, "confirm", 403)
    assert answer(engineer, mine, "confirm")["decided_by"] == engineer.user.email


def test_the_scheduler_opens_one_audit_a_month_and_catches_up(lead):
    assert open_due.name in [entry["task"] for entry in configured.CELERY_BEAT_SCHEDULE.values()]
    hotfixes(lead, 1)
    open_due()
    assert not Audit.objects.exists()

    Memory.objects.update(recorded_at=ago(200))
    open_due()
    open_due()
    assert Audit.objects.update(opened_at=ago(100)) == 1
    open_due()
    open_due()
    now, missed = lead.get("/api/v1/audits/")["results"]
    assert (now["opened_by"], now["summary"]) == ("Precedent", "1 to do.")
    assert missed["summary"] == "1 carried over."


@pytest.mark.parametrize(
    ("change", "column", "value"),
    [
        ({"action": "archive", "reason": "Old"}, "state_reason", "Old"),
        ({"action": "retag", "add_topics": ["New"], "remove_topics": ["old"]}, "topics", ["new"]),
        ({"action": "verify"}, "verified_by", "the lead"),
    ],
)
def test_a_bulk_change_is_undone_except_where_a_fact_has_changed_since(lead, change, column, value):
    lead.user.first_name, lead.user.last_name = "the", "lead"
    lead.user.save()
    facts = [lead.add(text, topics=["old"]) for text in ("One", "Two")]
    ids = [fact["id"] for fact in facts]
    made = lead.post("/api/v1/bulk-changes/", {**change, "memory_ids": ids})
    assert [reread(lead, fact)[column] for fact in facts] == [value, value]
    lead.put("/update", {"memory_id": ids[1], "environment": "prod"})
    undone = lead.post(f"/api/v1/bulk-changes/{made['change_id']}/undo/")
    assert (made["changed"], undone["changed"], undone["unchanged"]) == (2, 1, 1)
    assert [reread(lead, fact)[column] for fact in facts] == [facts[0][column], value]


def test_a_bulk_change_with_a_foreign_fact_changes_nothing(lead, api, outsider):
    body = {
        "action": "archive",
        "memory_ids": [lead.add("Ours")["id"], outsider.add("Theirs")["id"]],
    }
    lead.post("/api/v1/bulk-changes/", body, status=404)
    api.post("/api/v1/bulk-changes/", body, status=403)
    assert (current_texts(lead), current_texts(outsider)) == (["Ours"], ["Theirs"])
