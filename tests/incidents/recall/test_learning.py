"""The words that led to an incident find it the next time."""

import pytest

from memory.models import Cue, Passage
from tests.callers import Caller, drain
from tests.incidents.imports.samples import imported

# A team's own name for the problem: no model could know it.
SLANG = "the gremlins are back in the till again, shoppers bouncing"
REWORDED = "gremlins in the till, shoppers keep bouncing off"
OWN_WORDS = "checkout answers 503 with QueuePool limit reached"
CLOSEOUTS = "/api/v1/closeouts/"


@pytest.fixture
def pool(pool, api):
    api.file("Certificate expired", text="Symptoms: TLS handshakes fail. Fix: Renew it.")
    drain("embed")
    return pool


def found(caller, query, **filters):
    reply = caller.recall(query, **filters)
    return [hit["label"] for hit in reply["incidents"] if not hit["weak"]]


def say(caller, verdict, query, fact):
    body = {"memory_id": fact["id"], "recall_id": caller.recall(query)["recall_id"]}
    given = caller.post("/api/v1/feedback/", body | {"verdict": verdict})
    drain("embed")
    return given["cue_id"]


def cues(caller):
    return [(cue["text"], cue["source"]) for cue in caller.get("/api/v1/cues/")["results"]]


def test_helpful_makes_a_rewording_find_it_but_never_a_known_fix(engineer, pool):
    assert found(engineer, REWORDED) == []
    say(engineer, "helpful", SLANG, pool["of"]["fix"])

    for query in (SLANG, REWORDED):
        reply = engineer.recall(query)
        assert found(engineer, query) == ["INC-1"]
        assert reply["recommendation"] == "review_suggestions"
        assert reply["incidents"][0]["why"].startswith("Helped after a search like this")
    assert found(engineer, "the office printer jams on thick paper") == []


def test_wrong_counts_against_that_pairing_alone(engineer, pool):
    say(engineer, "wrong", OWN_WORDS, pool["of"]["fix"])
    assert engineer.recall(OWN_WORDS)["recommendation"] == "no_match"
    assert found(engineer, "a report job holds every database connection") == ["INC-1"]

    say(engineer, "helpful", OWN_WORDS, pool["of"]["fix"])
    assert engineer.recall(OWN_WORDS)["recommendation"] == "apply_known_fix"


def test_it_is_shown_on_the_incident_and_forgetting_can_be_undone(engineer, web, pool):
    cue = say(engineer, "helpful", SLANG, pool["of"]["fix"])
    assert SLANG in web.get("/p/shop/incidents/1/").text

    forgotten = engineer.delete(f"/api/v1/cues/{cue}/")
    assert found(engineer, SLANG) == [] and cues(engineer) == []
    engineer.post(f"/api/v1/changes/{forgotten['change_id']}/undo/")
    assert found(engineer, SLANG) == ["INC-1"]


def test_a_secret_is_not_learned_and_erasing_leaves_nothing(admin, pool):
    cue = say(admin, "helpful", f"{SLANG} password=hunter2hunter2", pool["of"]["fix"])
    [(text, _)] = cues(admin)
    assert "gremlins" in text and "hunter2" not in text

    admin.post(f"/api/v1/cues/{cue}/erase/")
    assert found(admin, SLANG) == []
    assert not Cue.objects.filter(text__contains="gremlin").exists()
    assert not Passage.objects.filter(terms__contains="gremlin").exists()


def test_it_stays_in_its_project_and_a_read_key_teaches_nothing(api, project, outsider, pool):
    assert say(Caller.agent(project, "read"), "helpful", SLANG, pool["of"]["fix"]) is None
    say(api, "helpful", SLANG, pool["of"]["fix"])
    assert cues(outsider) == [] and found(outsider, SLANG) == []


def test_it_obeys_filters_and_the_state_of_its_incident(engineer, pool):
    say(engineer, "helpful", SLANG, pool["of"]["fix"])
    assert found(engineer, SLANG, service="mailer") == []
    engineer.post("/api/v1/incidents/INC-1/archive/", {"reason": "Outdated"})
    assert found(engineer, SLANG) == []


def test_it_follows_a_merge_there_and_back(lead, pool):
    say(lead, "helpful", SLANG, pool["of"]["fix"])
    lead.post("/api/v1/incidents/INC-1/merge/", {"into": "INC-2"})
    assert found(lead, SLANG) == ["INC-2"]
    lead.delete("/api/v1/incidents/INC-1/merge/")
    assert found(lead, SLANG) == ["INC-1"]


@pytest.mark.parametrize("source", ["recurrence", "reuse"])
def test_a_closeout_teaches_the_search_that_led_to_the_earlier_incident(engineer, pool, source):
    engineer.recall("lunch menu for the team offsite")
    engineer.recall(query := "QueuePool limit reached at the till")
    said = {
        "recurrence": {"recurrence_of": ["INC-1"]},
        "reuse": {"touched": [{"memory_id": pool["of"]["fix"]["id"], "action": "worked_again"}]},
    }
    closed = engineer.post(CLOSEOUTS, {"title": "Checkout down once more", **said[source]})
    assert cues(engineer) == [(query, source)]

    engineer.post(f"/api/v1/changes/{closed['change_id']}/undo/")
    assert cues(engineer) == []


def test_a_search_that_found_nothing_teaches_the_closeout_that_follows(engineer, api, pool):
    query = "nobody gets their invoice mails since this morning"
    for typed in ("lunch menu for the team offsite", query[:20], query):
        assert found(engineer, typed) == []
    api.recall("invoice messages never arrive")
    lessons = {"root_cause": "The SMTP relay's password had expired", "fix": "Rotate it"}
    engineer.post(CLOSEOUTS, {"title": "Billing e-mails stuck in the outbox", **lessons})
    assert cues(engineer) == [(query, "closeout")]


def test_an_export_carries_what_was_learned(admin, outsider, pool):
    say(admin, "helpful", SLANG, pool["of"]["fix"])
    export = b"".join(admin.client.get("/api/v1/export/")).decode()
    imported(outsider, {"shop.jsonl": export})
    assert found(outsider, SLANG) == ["INC-1"]
