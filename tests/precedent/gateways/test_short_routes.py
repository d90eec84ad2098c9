from tests.callers import Caller


def listed(api, **filters):
    return [fact["memory"] for fact in api.get("/list", **filters)["results"]]


def test_a_fact_is_found_by_keyword_at_once(api):
    fact = api.add("Retries hit 429s from the billing gateway", service="billing")
    hit = api.search("429")["results"][0]
    assert (hit["id"], hit["incident"]) == (fact["id"], None)
    assert hit["why"]


def test_a_plain_sentence_is_one_fact_word_for_word(api):
    text = "The nightly export needs 8 GB. It runs at two."
    assert [f["memory"] for f in api.post("/add", {"text": text})["results"]] == [text]


def test_labelled_text_makes_an_incident_and_each_hit_carries_it(api):
    text = "Bug: CI fails. Symptoms: frozen lockfile error. Root cause: stale lock. Fix: relock."
    assert len(api.post("/add", {"text": text})["results"]) == 3
    incident = api.search("frozen lockfile")["results"][0]["incident"]
    assert incident["title"] == "CI fails"
    assert "stale lock" in incident["root_cause"] and "relock" in incident["fix"]


def test_a_conversation_becomes_an_incident_and_topics_set_its_status(api):
    api.add("Started on the login ticket", conversation_id="auth")
    assert api.get("/api/v1/incidents/")["count"] == 0
    talk = {"conversation_id": "auth"}
    api.post("/add", {"text": "Suspicion: key rotation", "topics": "in-progress", **talk})
    assert api.get("/api/v1/incidents/auth/")["status"] == "open"
    api.post("/add", {"text": "Fix: cache the keys", "topics": ["completed"], **talk})
    incident = api.get("/api/v1/incidents/auth/")
    assert (incident["status"], len(incident["entries"])) == ("resolved", 3)
    assert listed(api, topics="in-progress") == []


def test_messages_without_a_lesson_say_so(api):
    reply = api.post("/add", {"messages": [{"role": "user", "content": "Morning! Coffee?"}]})
    assert reply["results"] == [] and "lesson" in reply["message"]


def test_only_an_exact_repeat_in_the_same_scope_folds(api):
    first = api.add("Backoff is 30 s.", service="pay-api", topics=["a"])
    again = api.add("backoff  is 30 s", service="Pay API", topics=["b"])
    assert (again["id"], again["folded"], again["topics"]) == (first["id"], True, ["a", "b"])
    for other in ({"service": "web"}, {"user_id": "u"}, {"environment": "qa"}, {"kind": "fix"}):
        assert not api.add("Backoff is 30 s.", **{"service": "pay-api", **other})["folded"]
    assert not api.add("Backoff is 2 min.", service="pay-api")["folded"]


def test_a_known_name_in_the_text_supplies_the_service(api):
    api.add("Runs on three nodes", service="pay-api")
    assert api.add("The Pay API restarts nightly")["service"] == "pay-api"
    assert api.add("Nobody wants to pay")["service"] is None


def test_an_edit_reaches_search_and_a_stale_one_is_refused(api):
    fact = api.add("Restart the flux capacitor")
    edit = {"memory_id": fact["id"], "text": "Replace the dilithium", "revision": 1}
    assert api.put("/update", edit)["revision"] == 2
    assert api.put("/update", edit | {"text": "x"}, status=409)["code"] == "stale_revision"
    assert "flux" not in str(api.search("flux capacitor dilithium")["results"])


def test_a_title_taken_from_a_fact_follows_its_correction(api):
    fact = api.add("Gremlins in the queue", "symptom", conversation_id="NEW")
    api.put("/update", {"memory_id": fact["id"], "text": "Backlog in the queue"})
    assert "Gremlins" not in str(api.recall("queue"))


def test_deletes_can_be_undone(api, admin):
    kept, gone = api.add("one", service="a"), api.add("two", service="b")
    api.file("Only a title")
    assert api.delete(f"/delete/{gone['id']}")["deleted"] == 1
    api.delete(f"/delete/{gone['id']}", status=404)
    api.post(f"/api/v1/memories/{gone['id']}/restore/")
    assert api.delete("/delete", service="b")["deleted"] == 1
    for widening in ({}, {"state": "current"}, {"include_expired": "true"}):
        api.delete("/delete", status=403, **widening)
    admin.delete("/delete", {"service": "nothing"}, status=400)
    admin.delete("/delete", status=400, service="")

    wipe = admin.delete("/delete")
    assert (wipe["deleted"], listed(api), api.recall("title")["incidents"]) == (1, [], [])
    api.post(f"/api/v1/changes/{wipe['change_id']}/undo/")
    assert listed(api) == [kept["memory"]]
    assert api.get("/api/v1/incidents/")["count"] == 1
    api.post(f"/api/v1/changes/{wipe['change_id']}/undo/", status=409)


def test_filters(api):
    api.add("old fix", "fix", service="a", occurred_at="2020-01-01", environment="prod")
    api.add("sign", "warning_sign", service="b", topics=["x"])
    api.add("expired", expires_at="2021-01-01")
    assert listed(api) == ["sign", "old fix"]
    assert listed(api, include_expired="true")[0] == "expired"
    for filters in ({"service": "A"}, {"kind": "fix,note"}, {"before": "2021-01-01"}):
        assert listed(api, **filters) == ["old fix"]
    for filters in ({"topics": "gotcha"}, {"topics": "x,y"}, {"recent": "1d"}):
        assert listed(api, **filters) == ["sign"]
    assert listed(api, environment="PROD", exclude_topics="x") == ["old fix"]
    assert api.get("/list", status=400, servce="a")["field"] == "servce"


def test_pages_link_to_each_other(api):
    for n in range(3):
        api.add(f"fact {n}")
    page = api.get("/list", limit=1, offset=1)
    assert page["count"] == 3 and "offset=2" in page["next"] and "offset=0" in page["previous"]


def test_the_writer_is_told_what_was_redacted(api):
    secret = "ghp_" + "aB3x" * 9
    reply = api.post("/add", {"text": f"Used {secret}", "metadata": {"note": secret}})
    assert reply["redacted"] and secret not in str(reply) + str(api.get("/list"))


def test_a_repeated_request_with_its_idempotency_key_does_nothing(api):
    headers = {"Idempotency-Key": "k1"}
    first = api.post("/api/v1/incidents/", {"title": "Once"}, headers=headers)
    assert api.post("/api/v1/incidents/", {"title": "Once"}, headers=headers) == first
    api.post("/api/v1/incidents/", {"title": "Other"}, headers=headers, status=409)
    assert api.get("/api/v1/incidents/")["count"] == 1


def test_keys_and_versions(api, project, outsider):
    fact = api.add("ours")
    assert "2026-09-25" in api.get("/list", headers={"X-Api-Version": "1"}, status=400)["detail"]
    Caller(project, "ak_nothing").get("/list", status=401)
    Caller.agent(project, expires_at="2020-01-01T00:00Z").get("/list", status=401)
    Caller.agent(project, "read").post("/add", {"text": "x"}, status=403)
    outsider.put("/update", {"memory_id": fact["id"], "text": "theirs"}, status=404)
    assert outsider.search("ours")["results"] == []
    assert api.get("/api/v1/nothing/", status=404)["code"] == "not_found"


def test_the_schema_and_its_page_are_served_locally(client, db):
    schema = client.get("/api/v1/schema/", headers={"Accept": "application/json"}).json()
    assert {"/add", "/api/v1/recall/"} <= schema["paths"].keys()
    page = client.get("/api/v1/docs/").content.decode()
    assert "swagger-ui" in page and "https://" not in page
