import pytest

from incidents.models import Fix, RuledOutItem

CLOSEOUT = (
    "Bug: checkout returns 502 under load. Symptoms: p99 latency above 30 s. "
    "Ruled out: DNS (lookups are fast), the load balancer (no config change). "
    "Root cause: the connection pool was capped at 5. Fix: raise the pool to 50 in commit a1b2c3d, "
    "PR #481. Future warning: pool wait time climbs first."
)


def by_kind(incident):
    found = {}
    for entry in incident["entries"]:
        found.setdefault(entry["kind"], []).append(entry)
    return found


def texts(incident):
    return [entry["memory"] for entry in incident["entries"]]


def test_labelled_text_becomes_typed_entries(api, project):
    project.repository_url = "https://git.example.com/acme/shop"
    project.save()
    incident = api.file(text=CLOSEOUT, service="checkout", topics=["Database"])
    entries = by_kind(incident)
    assert (incident["label"], incident["status"]) == ("INC-1", "resolved")
    assert incident["title"] == "checkout returns 502 under load"
    assert [(e["memory"], e["evidence"]) for e in entries["ruled_out"]] == [
        ("DNS", "lookups are fast"),
        ("the load balancer", "no config change"),
    ]
    assert entries["ruled_out"][0]["caution"] == "ruled out in INC-1, because lookups are fast"
    assert [r["url"] for r in entries["fix"][0]["references"]] == [
        "https://git.example.com/acme/shop/commit/a1b2c3d",
        "https://git.example.com/acme/shop/pull/481",
    ]
    assert {(e["service"], *e["topics"]) for e in incident["entries"]} == {("checkout", "database")}
    assert incident["nudges"] == []
    assert (Fix.objects.count(), RuledOutItem.objects.count()) == (1, 2)


def test_a_title_alone_is_an_open_incident_that_can_be_found(api):
    incident = api.file("Kafka consumers stall after rebalance")
    assert (incident["status"], incident["entries"]) == ("open", [])
    assert api.recall("kafka rebalance")["incidents"][0]["id"] == incident["id"]


def test_a_closeout_without_a_cause_gets_a_nudge(api):
    incident = api.file("Disk full", fix="Rotated the logs")
    assert [nudge.split(" is ")[0] for nudge in incident["nudges"]] == [
        "No root cause",
        "No warning sign",
    ]


def test_prose_is_searchable_to_its_last_line(api):
    prose = "\n\n".join(f"Paragraph {n} says little of interest. " * 8 for n in range(200))
    incident = api.file("Long night", text=f"{prose}\n\nFinally the zeppelin valve was replaced.")
    assert api.recall("zeppelin valve")["incidents"][0]["id"] == incident["id"]
    assert "zeppelin" in api.search("zeppelin valve")["results"][0]["memory"]


def test_filing_again_updates_and_respects_what_people_did_since(api):
    text = "Symptoms: slow pages. Root cause: cold cache. Fix: warm it. Gotcha: takes an hour."
    first = api.file("Slow", text=text, external_id="x-1")
    entries = by_kind(first)
    api.put("/update", {"memory_id": entries["root_cause"][0]["id"], "text": "evicted cache"})
    api.post(f"/api/v1/memories/{entries['gotcha'][0]['id']}/archive/")
    api.post("/api/v1/incidents/INC-1/entries/", {"text": "Decision: keep two caches."})

    second = api.file("Slow pages", text=text.replace("warm it", "preload it"), external_id="x-1")

    assert (second["id"], second["created"], second["title"]) == (first["id"], False, "Slow pages")
    assert sorted(t.rstrip(".") for t in texts(second)) == [
        "evicted cache",
        "keep two caches",
        "preload it",
        "slow pages",
    ]
    assert api.get("/api/v1/incidents/")["count"] == 1
    third = api.file("Slow pages", text=text, external_id="x-1")
    assert by_kind(third)["fix"][0]["id"] == entries["fix"][0]["id"]


def test_filing_the_same_again_writes_nothing(api):
    body = {"text": CLOSEOUT, "external_id": "x", "occurred_at": "2025-03-01T10:00"}
    body["attempts"] = [{"symptom": "502", "fix": "restart", "outcome": "failed"}]
    first, second = api.file(**body), api.file(**body)
    assert (first["revision"], first["entries"]) == (second["revision"], second["entries"])
    assert first["occurred_at"] == "2025-03-01T10:00:00Z"


def test_entries_follow_an_edit_of_what_they_inherited(api):
    incident = api.file(text=CLOSEOUT, service="checkout", topics=["db"])
    path = f"/api/v1/incidents/{incident['id']}/"
    edited = api.patch(path, {"service": "payments", "topics": ["pool"], "revision": 1})
    assert {(e["service"], *e["topics"]) for e in edited["entries"]} == {("payments", "pool")}
    assert api.patch(path, {"title": "x", "revision": 1}, status=409)["code"] == "stale_revision"


def test_deleting_an_incident_is_undone_without_reviving_what_was_deleted_before(api):
    incident = api.file(text=CLOSEOUT)
    api.delete(f"/delete/{incident['entries'][0]['id']}")
    assert api.delete("/api/v1/incidents/INC-1/")["deleted"] == len(incident["entries"]) - 1
    api.get("/api/v1/incidents/INC-1/", status=404)
    assert api.recall("checkout 502")["incidents"] == []
    assert texts(api.post("/api/v1/incidents/INC-1/restore/")) == texts(incident)[1:]


def test_hypotheses_leave_recall_when_the_incident_closes(api):
    api.file("Slow logins", text="Hypothesis: key rotation is to blame.")
    assert len(api.search("key rotation")["results"]) == 1
    api.patch("/api/v1/incidents/INC-1/", {"status": "closed"})
    assert api.search("key rotation")["results"] == []
    assert api.recall("slow logins")["incidents"][0]["entries"] == []
    assert len(api.search("key rotation", kind="hypothesis")["results"]) == 1


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "title"),
        ({"title": "x", "occurred_at": "soon"}, "occurred_at"),
        ({"title": "x", "colour": "red"}, "colour"),
        ({"title": "a\0b"}, "title"),
        ({"title": "x", "metadata": {"k": "\ud800"}}, "metadata"),
        ({"title": "x", "entries": [{"kind": "guess", "text": "y"}]}, "entries.0.kind"),
    ],
)
def test_bad_input_names_the_field_and_stores_nothing(api, body, field):
    error = api.post("/api/v1/incidents/", body, status=400)
    assert (error["code"], error["field"]) == ("invalid", field)
    assert api.get("/api/v1/incidents/")["count"] == 0


def test_a_filing_that_fails_late_stores_nothing(api):
    api.post("/api/v1/incidents/", {"text": CLOSEOUT, "related": ["INC-99"]}, status=404)
    assert api.get("/list")["count"] == api.get("/api/v1/incidents/")["count"] == 0
