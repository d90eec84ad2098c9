from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.models import Job
from foundation.work.runner import run_next_batch
from memory.models import Finding, Memory
from memory.review import jobs
from memory.review.judge.verdicts import Judgement
from tests.callers import drain
from tests.memory.review.pairs import LONG, LONG_AGAIN, SHORT, conflict, findings, reread


def edit(api, fact, **changes):
    return api.put("/update", {"memory_id": fact["id"], **changes})


def test_a_contradiction_is_found_explained_and_flagged_in_recall(api):
    (short, long), _ = conflict(api, kind="fix")
    (found,) = findings(api)
    assert found["type"] == "contradiction"
    assert found["reason"] == "30 s against 2 min"
    assert found["memory_ids"] == [short["id"], long["id"]]
    reply = api.search(SHORT)
    assert reply["results"][0]["disputes"][0]["memory"] == LONG
    assert reply["recommendation"] != "apply_known_fix"


@pytest.mark.parametrize(
    ("first", "second", "compared"),
    [
        ({"service": "billing"}, {"service": "mailer"}, False),
        ({"service": "billing"}, {}, True),
        ({"environment": "staging"}, {"environment": "prod"}, False),
        ({"environment": "Prod"}, {"environment": "prod"}, True),
        ({"environment": "prod"}, {}, True),
        ({"user_id": "ann"}, {"user_id": "bo"}, False),
        ({"kind": "gotcha"}, {"kind": "note"}, True),
        ({"kind": "hypothesis"}, {"kind": "note"}, False),
    ],
)
def test_facts_are_compared_across_kinds_within_a_scope(api, first, second, compared):
    api.add(SHORT, **first)
    api.add(LONG, **second)
    assert len(findings(api)) == compared


def test_projects_are_not_compared_or_shown_to_each_other(api, outsider):
    outsider.add(LONG_AGAIN, "constraint", service="billing")
    _, (finding,) = conflict(api)
    assert len(findings(api)) == 1
    assert findings(outsider) == []
    outsider.get(f"/api/v1/findings/{finding}/", status=404)


def test_a_recurrence_is_no_duplicate_but_a_changed_rule_is_a_contradiction(api):
    story = "Symptoms: Invoices are sent twice. Fix: Restart the sender. Gotcha: "
    api.file("Double invoices", service="billing", text=story + SHORT)
    api.file("Double invoices again", service="billing", text=story + LONG)
    assert [each["reason"] for each in findings(api)] == ["30 s against 2 min"]


def test_prose_and_entries_filed_together_are_left_alone(api):
    api.file("Retries", service="billing", text=f"Gotcha: {SHORT}\nGotcha: {LONG}")
    api.file("Retries again", service="billing", text="The retry backoff is 9 min.")
    assert findings(api) == []


def test_editing_either_side_rechecks_the_finding(api):
    (short, long), _ = conflict(api)
    edit(api, short, text=LONG_AGAIN)
    assert [each["type"] for each in findings(api)] == ["duplicate"]
    assert not reread(api, long)["disputed"]
    edit(api, long, text="Invoices are numbered for each legal entity.")
    assert findings(api, status="all") == []


def test_moving_a_side_out_of_scope_withdraws_the_finding(api):
    (short, _), _ = conflict(api)
    edit(api, short, service="mailer")
    assert findings(api, status="all") == []


def test_a_finding_goes_with_a_deleted_side_and_returns_with_it(api):
    (short, _), _ = conflict(api)
    api.delete(f"/delete/{short['id']}")
    assert api.get("/api/v1/findings/")["count"] == 0
    drain("embed", "compare")
    assert not Finding.objects.exists()
    api.post(f"/api/v1/memories/{short['id']}/restore/")
    assert len(findings(api)) == 1


def test_an_expired_fact_disputes_nothing(api):
    (short, _), _ = conflict(api)
    Memory.objects.filter(pk=short["id"]).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert findings(api) == []


def test_the_queue_leads_with_the_most_used(api):
    conflict(api)
    conflict(api, "The pool holds 5 sockets.", "The pool holds 9 sockets.", service="mailer")
    api.search("The pool holds 5 sockets.", service="mailer")
    assert [each["reason"] for each in findings(api)] == ["5 against 9", "30 s against 2 min"]


def test_a_new_topic_is_not_compared_again(api, monkeypatch):
    (short, _), _ = conflict(api)
    monkeypatch.setattr(jobs, "judge_pair", None)
    edit(api, short, topics=["retries"])
    assert len(findings(api)) == 1


def test_a_fact_edited_during_its_comparison_gets_no_stale_finding(api, monkeypatch):
    short = api.add(SHORT, service="billing")
    drain("embed", "compare")
    long = api.add(LONG, service="billing")
    judge = jobs.judge_pair

    def interrupted(*facts, **options):
        edit(api, short, text="Invoices are numbered for each legal entity.")
        return judge(*facts, **options)

    monkeypatch.setattr(jobs, "judge_pair", interrupted)
    jobs.compare_facts([long["id"]])
    assert not Finding.objects.exists()


def test_without_the_model_comparison_waits_and_loses_nothing(api, settings, tmp_path):
    working, settings.INFERENCE_MODEL = settings.INFERENCE_MODEL, str(tmp_path / "missing")
    api.add("Tracing is enabled.")
    api.add("Tracing is disabled.")
    while run_next_batch():
        pass
    waiting = Job.objects.filter(kind="compare")
    assert {(job.attempts, "does not exist" in job.error) for job in waiting} == {(0, True)}
    settings.INFERENCE_MODEL = working
    waiting.update(due_at=timezone.now())
    assert len(findings(api)) == 1


def test_a_fact_meets_the_nearest_of_its_service_however_far_they_are(api, settings):
    settings.COMPARE_FLOOR = 9
    for text in ("Nobody ships in December.", "we deploy right through christmas"):
        api.post("/add", {"text": text, "service": "billing"})
    assert [each["type"] for each in findings(api)] == ["contradiction"]


def test_a_doubtful_contradiction_disputes_nothing_and_waits_behind_the_others(api, monkeypatch):
    def judge(first, second):
        return Judgement("contradiction", "They differ", 0.6 if "backoff" in first.text else 0.99)

    monkeypatch.setattr(jobs, "judge_pair", judge)
    (short, _), _ = conflict(api)
    (five, _), _ = conflict(api, "The pool holds 5.", "The pool holds 9.", service="mailer")
    api.search(SHORT, service="billing")
    assert [each["doubtful"] for each in findings(api)] == [False, True]
    assert [reread(api, fact)["disputed"] for fact in (short, five)] == [False, True]
