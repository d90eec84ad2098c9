import pytest

from incidents.recall.misses.wording import says_the_same
from memory.access_log import log_delivery
from tests.callers import drain

FACT = "Drain the Kafka consumer group before upgrading the brokers"
SESSION = {"X-Session-Id": "s-1", "X-Tool-Call-Id": "call-1"}


def search(api, query, **filters):
    drain("embed")
    return api.post("/search", {"query": query, **filters}, headers=SESSION)


def why(api, **expected):
    return api.post("/api/v1/misses/", {"session_id": "s-1", **expected})


def edit(api, fact, **fields):
    api.patch(f"/api/v1/memories/{fact['id']}/", fields)
    drain("embed")


def mem0_search(api, **options):
    drain("embed")
    reply = api.post("/v3/memories/search/", {"query": FACT, **options}, headers=SESSION)
    return reply["recall_id"]


def test_never_written(api):
    api.add("The office printer needs paper")
    search(api, FACT)
    found = why(api, text=FACT)
    assert (found["diagnosis"], found["nearest"]) == ("never_written", [])


def test_other_words_bring_the_nearest_facts_and_the_page_diagnoses_one(api, lead):
    fact = api.add(FACT, service="kafka")
    api.add("The office printer needs paper")
    search(api, FACT, service="billing")
    words = "stop the readers first when you move the message bus to a new version"
    found = why(api, text=words)
    assert (found["diagnosis"], found["memory_id"]) == ("not_identified", None)
    [near] = found["nearest"]
    assert (near["memory_id"], near["existed"], near["returned"]) == (fact["id"], True, False)

    form, path = {"where": "s-1", "expected": words}, "/p/shop/trace/why/"
    assert f'name="chosen" value="{fact["id"]}"' in lead.browser.post(path, form).text
    page = lead.browser.post(path, form | {"chosen": fact["id"]}).text
    assert "Not returned: filter" in page and words in page


def test_a_fact_written_after_the_search_did_not_exist_yet(api):
    older = api.add("Empty the Kafka consumer group ahead of a broker upgrade")
    reply = search(api, "upgrading Kafka brokers")
    fact = api.add(FACT)
    search(api, "the office printer needs paper")
    found = why(api, memory_id=fact["id"])
    assert (found["diagnosis"], found["recall_id"]) == ("did_not_exist_yet", reply["recall_id"])
    assert "wrote it at" in found["evidence"][1]
    assert [(each["memory_id"], each["returned"]) for each in found["nearest"]] == [
        (older["id"], True)
    ]
    unrelated = api.add("Invoices are numbered by year")
    assert why(api, memory_id=unrelated["id"])["diagnosis"] == "did_not_exist_yet"

    search(api, "Invoices are numbered by year", as_of=older["recorded_at"])
    found = why(api, memory_id=unrelated["id"])
    assert found["hidden_by"] == "filter" and "as it stood at" in found["explanation"]


def test_written_wrong(api):
    fact = api.add("Upgrade the Kafka brokers without draining")
    search(api, "upgrade Kafka brokers")
    api.put("/update", {"memory_id": fact["id"], "text": FACT})
    found = why(api, text=FACT)
    assert (found["diagnosis"], found["memory_id"]) == ("written_wrong", fact["id"])
    assert "without draining" in found["evidence"][1]


def test_a_returned_fact_is_written_wrong_by_a_value_and_not_by_its_spelling(api):
    fact = api.add("The payment gateway times out after 30 secnods.")
    search(api, "payment gateway times out")
    edit(api, fact, text="the Payment gateway times out after 30 seconds")
    found = why(api, memory_id=fact["id"])
    assert found["diagnosis"] == "returned_not_used" and "no difference" in found["evidence"][-1]
    edit(api, fact, text="The payment gateway times out after 90 seconds")
    edit(api, fact, text="The payment gateway times out after 90 seconds!")
    found = why(api, memory_id=fact["id"])
    assert found["diagnosis"] == "written_wrong" and found["evidence"][2].endswith("90 seconds")


def test_an_edit_that_would_not_have_brought_it_back_does_not_count(api):
    fact = api.add(f"{FACT}.", service="kafka")
    api.add("Upgrade the Kafka brokers one at a time")
    outranked = search(api, "Upgrade the Kafka brokers one at a time", limit=1)
    filtered = search(api, FACT, service="billing")
    edit(api, fact, text=f"{FACT}, and wait 5 minutes")
    for reply, reason in ((outranked, "rank"), (filtered, "filter")):
        question = {"recall_id": reply["recall_id"], "memory_id": fact["id"]}
        found = api.post("/api/v1/misses/", question)
        assert (found["diagnosis"], found["hidden_by"]) == ("not_returned", reason)


def test_wording_that_hid_it_is_judged_among_the_facts_of_the_time(api):
    fact = api.add("Empty the thing before the big change")
    api.add("The Kafka brokers run in Frankfurt")
    search(api, "drain consumer group before a Kafka upgrade", limit=1)
    edit(api, fact, text=FACT)
    api.add("Drain consumer group before a Kafka upgrade")
    drain("embed")
    found = why(api, memory_id=fact["id"])
    assert (found["diagnosis"], found["rank"]) == ("written_wrong", 2)
    assert "with its present words it ranks 1" in found["evidence"][-1]


def test_a_typo_counts_where_it_hid_the_fact(api):
    fact = api.add("Restart pgbuoncer after rotating passwords")
    api.add("The platform team owns the pgbouncer dashboard, its alerts and the runbook for them")
    search(api, "pgbouncer")
    edit(api, fact, text="Restart pgbouncer after rotating passwords")
    found = why(api, memory_id=fact["id"])
    assert found["diagnosis"] == "written_wrong" and "wording hid it" in found["explanation"]


def test_a_corrected_field_counts_where_a_filter_read_it(api):
    fact = api.add(FACT, service="billing")
    search(api, FACT, service="kafka")
    edit(api, fact, service="kafka")
    found = why(api, memory_id=fact["id"])
    assert (found["diagnosis"], found["hidden_by"]) == ("written_wrong", "filter")
    assert found["evidence"][1:] == ["Revision 1 had service=billing.", "It now has service=kafka."]


def test_what_counts_as_spelling():
    same = [
        ("Drain it first.", "drain it, first"),
        ("Don't re-run teh job (ever)", "Dont rerun the job - ever!"),
        ("Wait 30s for 1,000 rows", "Wait 30 s for `1000` rows"),
        ("Raise conection pool timmeout", "Raise the connection pool timeout"),
        ("Check the databse", "Check the database"),
    ]
    other = [
        ("Wait 1.5 s", "Wait 15 s"),
        ("Run ssh -p", "Run ssh -P"),
        ("Limit is 5 Mb", "Limit is 5 MB"),
        ("Run it with sh", "Run it with ssh"),
        ("Use npm", "Use pnpm"),
        ("Restart mssql", "Restart mysql"),
        ("Probe http", "Probe httpd"),
        ("It is now safe", "It is not safe"),
        ("Alert if lag < 5", "Alert if lag > 5"),
        ("Remove /tmp", "Remove / tmp"),
        ("Use plan A", "Use plan B"),
        ("Drain, then upgrade", "Upgrade, then drain"),
        ("Restart it", "Never restart it"),
    ]
    assert [pair for pair in same + other if says_the_same(*pair)] == same


def test_a_mem0_filter_is_logged_redacted_and_named_as_what_hid_the_fact(api):
    fact = api.add(FACT, user_id="ann", metadata={"env": "production"})
    secret = "Xq7" + "vLp92mRt" * 2
    wanted = [
        {"user_id": "ann"},
        {"memory_ids": [fact["id"]]},
        {"OR": [{"agent_id": "bot"}, {"metadata": {"password": {"ne": secret}}}]},
    ]
    recall_id = mem0_search(api, filters={"AND": wanted}, metadata={"env": "staging"})
    api.post("/v3/memories/", {"filters": {"AND": wanted}}, headers=SESSION)
    steps = api.get("/api/v1/sessions/s-1/")["results"]
    wanted[2]["OR"][1]["metadata"]["password"]["ne"] = "[REDACTED]"
    assert [step["filters"]["mem0_filter"] for step in steps] == [
        {"AND": [{"AND": wanted}, {"metadata": {"env": "staging"}}]},
        {"AND": wanted},
    ]
    found = why(api, memory_id=fact["id"])
    assert (found["hidden_by"], found["recall_id"]) == ("filter", recall_id)
    assert found["explanation"].endswith("""out: mem0's {"metadata": {"env": "staging"}}.""")
    assert found["evidence"][1] == "The fact had metadata.env=production."


def test_hidden_by_a_mem0_threshold(api):
    fact = api.add(FACT)
    mem0_search(api, threshold=1)
    assert why(api, memory_id=fact["id"])["hidden_by"] == "threshold"


def test_hidden_by_the_brief_view(api):
    signs = [f"Kafka consumer lag rises on partition {number}" for number in range(8)]
    incident = api.file("Kafka consumer lag", symptoms=signs, fixes=[FACT])
    drain("embed")
    asked = {"query": "Kafka consumer lag", "view": "brief"}
    reply = api.post("/api/v1/recall/", asked, headers=SESSION)
    served = api.get(f"/api/v1/accesses/{reply['recall_id']}/")["memory_ids"]
    left_out = next(entry for entry in incident["entries"] if entry["id"] not in served)
    found = why(api, memory_id=left_out["id"])
    assert found["hidden_by"] == "view" and "INC-1" in found["explanation"]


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
