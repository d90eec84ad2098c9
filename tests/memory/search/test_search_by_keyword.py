"""Nothing here runs the worker: a fact is findable by keyword as soon as it is written."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.callers import drain


def texts(reply):
    return [hit["memory"] for hit in reply["results"]]


@pytest.mark.parametrize(
    ("query", "fact"),
    [
        ("429", "The partner API answers with 429s during the nightly sync"),
        ("URISyntaxException", "java.net.URISyntaxException: Illegal character in path"),
        ("连接池", "数据库连接池耗尽导致订单超时"),
        ("証明書", "ロードバランサーの証明書が期限切れになった"),
        ("100%", "The volume was 100% full"),
    ],
)
def test_error_text_and_unspaced_scripts_are_found(api, query, fact):
    for other in ("The sync job gave a 503 once", "磁盘已满", "メモリが不足した"):
        api.add(other)
    api.add(fact)
    best = api.search(query)["results"][0]
    assert best["memory"] == fact
    assert best["why"]


def test_a_rare_word_outweighs_a_common_one(api):
    for number in range(8):
        api.add(f"Timeout timeout in worker pool number {number}")
    rare = api.add("The zookeeper ensemble lost its quorum")
    assert api.search("zookeeper timeout")["results"][0]["id"] == rare["id"]


def test_the_last_line_of_a_long_fact_is_found(api):
    filler = " ".join(f"Step {number} of the rollout went as planned." for number in range(200))
    fact = api.add(f"{filler} Only then did the haproxy reload drop sockets.")
    assert [hit["id"] for hit in api.search("haproxy")["results"]] == [fact["id"]]


def test_a_title_alone_can_be_recalled(api):
    incident = api.file("Kafka consumers stall after a rebalance")
    assert api.recall("rebalance")["incidents"][0]["id"] == incident["id"]


def test_an_edit_takes_the_old_wording_out_except_as_of_before(api):
    fact = api.add("Restart the memcached pods")
    before = timezone.now().isoformat()
    assert texts(api.search("memcached")) == ["Restart the memcached pods"]
    api.put("/update", {"memory_id": fact["id"], "text": "Flush the varnish cache"})
    assert texts(api.search("memcached")) == []
    assert texts(api.search("varnish")) == ["Flush the varnish cache"]
    assert texts(api.search("memcached", as_of=before)) == ["Restart the memcached pods"]
    assert texts(api.search("varnish", as_of=before)) == []


def test_a_deleted_fact_is_found_only_as_of_before(api):
    fact = api.add("Drain the node before patching")
    before = timezone.now().isoformat()
    api.delete(f"/delete/{fact['id']}")
    assert texts(api.search("drain")) == []
    assert texts(api.search("drain", as_of=before)) == ["Drain the node before patching"]


def test_another_project_is_never_searched(api, outsider):
    outsider.add("The vault seal key was lost")
    api.add("The vault is slow to unseal")
    drain("embed")
    assert texts(api.search("vault seal key lost")) == ["The vault is slow to unseal"]


@pytest.mark.parametrize(
    "filters",
    [
        {"service": "Billing"},
        {"environment": "staging"},
        {"kind": "gotcha"},
        {"topics": ["ledger"]},
        {"before": "2021-01-01T00:00:00"},
        {"conversation_id": "quarter-end"},
    ],
)
def test_a_narrow_filter_reaches_past_many_better_matches(api, crowd, filters):
    crowd([f"Deadlock detected in batch {number}" for number in range(150)])
    wanted = api.add(
        "At the end of a long quarter the report once ran into a deadlock, or so it is said",
        kind="gotcha",
        service="billing",
        environment="staging",
        topics=["ledger"],
        occurred_at="2020-03-31T00:00:00",
        conversation_id="quarter-end",
    )
    found = api.search("deadlock detected in batch", **filters)["results"]
    assert [hit["id"] for hit in found] == [wanted["id"]]


def test_a_limit_of_a_hundred_is_filled(api, crowd):
    crowd([f"Deadlock detected in batch {number}" for number in range(150)])
    scores = [hit["score"] for hit in api.search("deadlock", limit=100)["results"]]
    assert len(scores) == 100
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)


@pytest.mark.parametrize("route", ["search", "recall"])
def test_the_number_of_queries_does_not_grow_with_the_results(api, route):
    def count_after_filing(numbers):
        for number in numbers:
            text = f"Symptoms: queue {number} backs up. Root cause: a lock. Fix: shard it."
            api.file(f"Queue {number} is stuck", text=text, service=f"service-{number}")
            api.add(f"Queue {number} needs a dead-letter topic")
        drain("embed")
        with CaptureQueriesContext(connection) as queries:
            getattr(api, route)("the queue backs up", limit=20)
        return len(queries)

    assert count_after_filing(range(2)) == count_after_filing(range(2, 9)) <= 21
