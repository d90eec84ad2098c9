"""A title that was taken from a fact goes the way of that fact."""

import json

import pytest

INCIDENTS = "/api/v1/incidents/"


def served(api, query):
    return json.dumps([api.recall(query), api.post("/api/v1/digest/", {"query": "queue"})]).lower()


def retire(api, fact, how):
    if how == "delete":
        api.delete(f"/delete/{fact['id']}")
    elif how == "archive":
        api.post(f"/api/v1/memories/{fact['id']}/archive/")
    else:
        api.add("Drain the queue", "fix", supersedes=fact["id"], conversation_id="night")


@pytest.mark.parametrize("how", ["delete", "archive", "supersede"])
@pytest.mark.parametrize("alone", [True, False])
def test_a_retired_fact_does_not_live_on_as_a_title(api, how, alone):
    fix = api.add("Truncate the zebra queue", "fix", conversation_id="night", service="queue")
    if not alone:
        api.add("The queue stalls", "symptom", conversation_id="night")
    retire(api, fix, how)
    assert "truncate" not in served(api, "zebra queue")

    later = api.add("Consumers lag behind the queue", "symptom", conversation_id="night")
    assert later["state"] == "current"
    assert "truncate" not in served(api, "zebra queue")


def test_restoring_its_only_fact_brings_an_incident_back(api):
    fact = api.add("The queue stalls", "symptom", conversation_id="night")
    api.delete(f"/delete/{fact['id']}")
    assert api.get(INCIDENTS)["count"] == 0
    api.post(f"/api/v1/memories/{fact['id']}/restore/")
    assert api.recall("queue stalls")["incidents"][0]["title"] == "The queue stalls"


def test_a_title_that_came_first_outlasts_a_fact_that_repeats_it(api):
    incident = api.file("The queue stalls")
    fact = api.add("The queue stalls", "symptom", conversation_id=incident["label"])
    api.delete(f"/delete/{fact['id']}")
    assert api.get(f"{INCIDENTS}INC-1/")["title"] == "The queue stalls"


def test_filing_again_keeps_a_given_title_and_renews_a_borrowed_one(api):
    api.file("Queue outage", external_id="a", text="Root cause: a full disk")
    again = api.file(external_id="a", text="Seen on Monday. Root cause: a full inode table")
    assert again["title"] == "Queue outage"
    assert "Seen on Monday." in [entry["memory"] for entry in again["entries"]]

    api.file(external_id="b", text="Slow logins. Root cause: a cold cache")
    assert api.file(external_id="b", text="Slow sign-ups. Fix: warm it")["title"] == "Slow sign-ups"

    api.file(external_id="c", symptoms=["Mail bounces"])
    assert api.file(external_id="c", symptoms=["Mail is late"])["title"] == "Mail is late"


def test_an_incident_edit_is_undone_whole_after_its_title_followed_a_fact(api, project):
    fact = api.add("The queue stalls", "symptom", conversation_id="night")
    api.put("/update", {"memory_id": fact["id"], "text": "The queue crawls"})
    api.patch(f"{INCIDENTS}night/", {"status": "closed", "severity": "high"})
    change = project.threads.get().revisions.latest("number").change_id
    api.post(f"/api/v1/changes/{change}/undo/")
    incident = api.get(f"{INCIDENTS}night/")
    assert (incident["status"], incident["severity"]) == ("open", "")
