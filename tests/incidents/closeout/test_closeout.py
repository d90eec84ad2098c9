from tests.callers import drain

CLOSEOUTS = "/api/v1/closeouts/"
AGAIN = {"title": "Checkout answers 503, QueuePool limit reached", "service": "checkout"}


def touch(fact, action, **more):
    return {"memory_id": fact["id"], "action": action, **more}


def read(api, fact):
    return api.get(f"/api/v1/memories/{fact['id']}/")


def test_a_thin_closeout_is_nudged_not_refused(api):
    closed = api.post(CLOSEOUTS, {"title": "It went away"})
    assert closed["incident"]["status"] == "closed" and len(closed["nudges"]) == 3


def test_a_closeout_settles_what_it_touched_and_is_undone_as_one(engineer, pool):
    old = pool["of"]
    touched = [
        touch(old["fix"], "worked_again"),
        touch(old["root_cause"], "confirm"),
        touch(old["warning_sign"], "correct", text="Pool wait time passes 200 ms"),
        touch(old["ruled_out"], "retire", reason="Redis is gone"),
    ]

    closed = engineer.post(CLOSEOUTS, AGAIN | {"touched": touched, "recurrence_of": ["INC-1"]})

    assert closed["incident"]["status"] == "resolved"
    assert not any("No fix" in nudge for nudge in closed["nudges"])
    assert read(engineer, old["fix"])["worked_count"] == 2
    assert read(engineer, old["root_cause"])["verified_at"]
    assert read(engineer, old["warning_sign"])["memory"].endswith("200 ms")
    assert read(engineer, old["ruled_out"])["state_reason"] == "Redis is gone"
    page = engineer.browser.get("/p/shop/incidents/2/").text
    assert "Move the report job" in page and "Recurrence of INC-1" in page

    engineer.post(f"/api/v1/changes/{closed['change_id']}/undo/")
    assert read(engineer, old["fix"])["worked_count"] == 1
    assert engineer.get("/api/v1/incidents/")["count"] == 1


def test_one_bad_verdict_stores_nothing(api, pool, outsider):
    foreign = outsider.add("Theirs")
    for status, bad in [
        (404, touch(foreign, "retire")),
        (409, touch(pool["of"]["fix"], "retire", revision=9)),
        (400, touch(pool["of"]["symptom"], "worked_again")),
        (400, touch(pool["of"]["symptom"], "correct")),
    ]:
        api.post(CLOSEOUTS, AGAIN | {"touched": [bad]}, status=status)
    assert api.get("/api/v1/incidents/")["count"] == 1


def test_an_agents_confirmation_waits_for_a_lead(api, pool):
    closed = api.post(CLOSEOUTS, AGAIN | {"touched": [touch(pool["of"]["fix"], "confirm")]})
    assert "waits for a lead" in closed["notices"][0]
    assert read(api, pool["of"]["fix"])["verified_at"] is None


def test_sending_it_twice_files_and_counts_once(api, pool):
    again = [touch(pool["of"]["fix"], "worked_again")]
    body = AGAIN | {"conversation_id": "tab", "root_cause": "The job came back", "touched": again}
    first, second = api.post(CLOSEOUTS, body), api.post(CLOSEOUTS, body)
    assert first["incident"]["id"] == second["incident"]["id"]
    assert len(second["incident"]["entries"]) == 1
    assert read(api, pool["of"]["fix"])["worked_count"] == 2


def test_the_preview_finds_what_to_check_and_stores_nothing(api, pool):
    api.add("Drain before restarting", "gotcha", service="checkout")
    api.add("Mail is slow at noon", "gotcha", service="mailer")
    drain("embed")

    preview = api.post(CLOSEOUTS + "preview/", AGAIN | {"text": "Fix: Killed the job."})

    assert [hit["label"] for hit in preview["precedents"]] == ["INC-1"]
    assert [entry["kind"] for entry in preview["entries"]] == ["fix"]
    kinds = [fact["kind"] for fact in preview["to_check"]]
    assert kinds == ["fix", "gotcha", "root_cause", "warning_sign"]
    assert api.get("/api/v1/incidents/")["count"] == 1


def test_an_open_incident_is_closed_out_from_what_it_holds(api, web):
    api.file("Slow logins", text="Symptom: p95 is 8 s. Hypothesis: key rotation", service="auth")
    path = "/p/shop/incidents/1/closeout/"
    lessons = web.get(path, {"step": "2"})
    assert "p95 is 8 s" in lessons.text
    assert "symptom" not in [row.kind for row in lessons.context["rows"]]

    row = {"entry_kind": "fix", "entry_text": "Cache the keys", "entry_evidence": ""}
    web.post(path, dict(lessons.context["carried"]) | row | {"go": "file"})

    [incident] = api.get("/api/v1/incidents/")["results"]
    assert (incident["status"], incident["service"]) == ("resolved", "auth")
    assert incident["fix"] == "Cache the keys"


def test_a_fact_that_changed_meanwhile_is_shown_again_with_all_that_was_typed(api, web, pool):
    fix = pool["of"]["fix"]["id"]
    form = AGAIN | {"entry_kind": "symptom", "entry_text": "My words", "entry_evidence": ""}
    form |= {f"action-{fix}": "correct", f"text-{fix}": "My correction", f"revision-{fix}": 1}
    api.put("/update", {"memory_id": fix, "text": "Their correction"})

    page = web.post("/p/shop/closeout/", form | {"go": "file"}).text

    for text in ("changed after you chose", "Their correction", "My correction", "My words"):
        assert text in page
    assert api.get("/api/v1/incidents/")["count"] == 1
