import pytest

from memory.access_log import log_delivery
from tests.callers import drain

FACT = "Drain the Kafka consumer group before upgrading the brokers"
SESSION = {"X-Session-Id": "s-1", "X-Tool-Call-Id": "call-1"}


def search(api, query, **filters):
    drain("embed")
    return api.post("/search", {"query": query, **filters}, headers=SESSION)


def why(api, **expected):
    return api.post("/api/v1/misses/", {"session_id": "s-1", **expected})


def test_never_written(api):
    api.add("The office printer needs paper")
    search(api, FACT)
    assert why(api, text=FACT)["diagnosis"] == "never_written"
    late = why(api, memory_id=api.add(FACT)["id"])
    assert late["diagnosis"] == "never_written" and "wrote it at" in late["evidence"][0]


def test_written_wrong(api):
    fact = api.add("Upgrade the Kafka brokers without draining")
    search(api, "upgrade Kafka brokers")
    api.put("/update", {"memory_id": fact["id"], "text": FACT})
    found = why(api, text=FACT)
    assert (found["diagnosis"], found["memory_id"]) == ("written_wrong", fact["id"])
    assert "without draining" in found["evidence"][0]


@pytest.mark.parametrize("query", [None, "the office printer needs paper"])
def test_never_searched_for(api, query):
    fact = api.add(FACT)
    api.post("/add", {"text": "Began work"}, headers=SESSION)
    if query:
        search(api, query)
    assert why(api, memory_id=fact["id"])["diagnosis"] == "never_searched"


def test_hidden_by_a_filter(api):
    fact = api.add(FACT, service="kafka")
    reply = search(api, FACT, service="billing")
    found = api.post("/api/v1/misses/", {"recall_id": reply["recall_id"], "memory_id": fact["id"]})
    assert (found["diagnosis"], found["hidden_by"], found["rank"]) == ("not_returned", "filter", 1)
    assert "service=billing" in found["explanation"]


def test_hidden_by_its_state_at_the_time(api):
    fact = api.add(FACT)
    api.post(f"/api/v1/memories/{fact['id']}/archive/")
    search(api, FACT)
    api.post(f"/api/v1/memories/{fact['id']}/restore/")
    found = why(api, memory_id=fact["id"])
    assert found["hidden_by"] == "state" and "archived" in found["explanation"]


def test_hidden_by_its_rank(api):
    fact = api.add(FACT)
    api.add("Upgrade the Kafka brokers one at a time")
    search(api, "Upgrade the Kafka brokers one at a time", limit=1)
    found = why(api, memory_id=fact["id"])
    assert (found["hidden_by"], found["rank"]) == ("rank", 2)


def test_hidden_by_the_cut(api, settings):
    fact = api.add(FACT)
    settings.WEAK_MATCH = 1.01
    search(api, FACT)
    assert why(api, memory_id=fact["id"])["hidden_by"] == "cut"


def test_hidden_by_a_token_budget(api):
    fact = api.add(FACT)
    log_delivery(api.actor, search(api, FACT)["recall_id"], "1 result left out", [fact["id"]])
    assert why(api, memory_id=fact["id"])["hidden_by"] == "token_budget"


def test_returned_and_not_reported_as_used(api):
    fact = api.add(FACT)
    reply = search(api, FACT)
    found = why(api, text="Before a broker upgrade, drain the Kafka consumer group")
    assert (found["diagnosis"], found["recall_id"]) == ("returned_not_used", reply["recall_id"])
    feedback = {"memory_id": fact["id"], "recall_id": reply["recall_id"], "verdict": "used"}
    api.post("/api/v1/feedback/", feedback)
    assert why(api, memory_id=fact["id"])["diagnosis"] == "used"
