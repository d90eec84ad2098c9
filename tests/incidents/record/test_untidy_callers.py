"""Input that is odd but legitimate, and operations in an unusual order."""

from datetime import timedelta

from django.utils import timezone

from incidents.models import Incident

INCIDENTS = "/api/v1/incidents/"


def texts(incident):
    return [entry["memory"] for entry in incident["entries"]]


def test_a_conversation_named_like_a_label_stays_its_own(api):
    api.add("Mail bounces", "symptom", conversation_id="INC-2")
    second = api.file("Disk full", symptoms=["No space left"])
    api.add("Logins hang", "symptom", conversation_id="inc-1")
    api.add("Cron is late", "symptom", conversation_id="4711")

    assert texts(api.get(f"{INCIDENTS}{second['label']}/")) == ["No space left"]
    assert texts(api.get(f"{INCIDENTS}INC-1/")) == ["Mail bounces"]
    assert texts(api.get(f"{INCIDENTS}inc-1/")) == ["Logins hang"]
    assert texts(api.get(f"{INCIDENTS}4711/")) == ["Cron is late"]
    assert api.get("/list", conversation_id="INC-2")["count"] == 1


def test_each_filing_in_a_new_conversation_gets_its_own(api):
    first, second = (api.file(title, conversation_id="NEW") for title in ("One", "Two"))
    assert first["conversation_id"] != second["conversation_id"]


def test_standing_advice_opens_no_incident(api):
    text = "About deploys. Gotcha: the cache is per pod. Decision: we stay on blue-green."
    results = api.post("/add", {"text": text})["results"]
    assert sorted(fact["kind"] for fact in results) == ["decision", "gotcha", "note"]
    assert api.get(INCIDENTS)["count"] == 0


def test_null_is_as_good_as_empty(api):
    api.add("The cache is per pod", topics=None, title=None, references=None)
    assert api.search("cache", kind=None, topics=None, service=None)["results"]
    assert api.file("Disk full", text=None, symptoms=None, fix=None)["entries"] == []


def test_messages_may_hold_tool_calls(api):
    messages = [
        {"role": "assistant", "tool_calls": [{"id": "1", "type": "function"}]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": "Root cause: the lock file was stale."},
    ]
    assert api.post("/add", {"messages": messages})["results"][0]["kind"] == "root_cause"


def test_times_as_people_type_them(api):
    api.add("The cache is per pod", occurred_at="2026-03-01T09:00:00Z")
    assert api.get("/list?after=2026-03-01T10:30:00+02:00")["count"] == 1
    assert api.get("/list?after=2026-03-01T11:30:00+02:00")["count"] == 0
    for not_seconds in ("2027", "20270301"):
        assert api.get("/list", after=not_seconds, status=400)["field"] == "after"


def test_filing_again_moves_the_status_as_a_first_filing_would(api):
    old = {"external_id": "a", "occurred_at": "2024-01-01"}
    assert api.file("Disk full", **old)["status"] == "closed"
    assert api.file("Disk full", **old, fix="Rotate the logs")["status"] == "resolved"
    api.file("Mail bounces", external_id="b")
    assert api.file(external_id="b", outcome="Resolved")["status"] == "resolved"
    assert api.file("Done", topics=["in-progress", "completed"])["topics"] == ["completed"]


def test_filing_again_keeps_what_is_new_about_an_old_entry(api):
    api.file("Disk full", external_id="a", fix="Rotate the logs")
    fix = {"text": "Rotate the logs", "topics": ["disk"], "metadata": {"runbook": 7}}
    (entry,) = api.file("Disk full", external_id="a", fix=fix)["entries"]
    assert (entry["topics"], entry["metadata"]) == (["disk"], {"runbook": 7})


def test_filing_a_merged_incident_again_only_adds_to_the_survivor(api):
    def attempts(symptom):
        return [{"symptom": symptom, "outcome": "failed", "fix": f"Reboot for {symptom}"}]

    twin = {"external_id": "b", "service": "web", "attempts": attempts("timeouts")}
    api.file("Disk full", external_id="a", service="db", attempts=attempts("ENOSPC"))
    api.file("Site down", **twin)
    api.post(f"{INCIDENTS}INC-2/merge/", {"into": "INC-1"})
    before = texts(api.get(f"{INCIDENTS}INC-1/"))

    survivor = api.file("Site down", **twin, gotchas=["Logs share the disk"])
    assert (survivor["title"], survivor["service"]) == ("Disk full", "db")
    assert texts(survivor) == [*before, "Logs share the disk"]
    again = api.file("Disk full", external_id="a", attempts=attempts("ENOSPC"))
    assert texts(again) == texts(survivor)


def test_a_purged_fact_returns_neither_by_filing_nor_by_restoring(api, admin):
    text = "Symptoms: mail bounces. Root cause: Jo Bloggs mistyped the record."
    cause = api.file("Mail", external_id="a", text=text)["entries"][1]
    api.delete(f"{INCIDENTS}INC-1/")
    admin.post(f"/api/v1/memories/{cause['id']}/purge/")
    assert len(api.post(f"{INCIDENTS}INC-1/restore/")["entries"]) == 1
    assert len(api.file("Mail", external_id="a", text=text)["entries"]) == 1
    assert "Bloggs" not in Incident.objects.get().filed_text


def test_a_deleted_incident_had_only_its_current_entries(api):
    incident = api.file("Mail", symptoms=["Bounces", "A mistake"])
    api.delete(f"/delete/{incident['entries'][1]['id']}")
    then = timezone.now().isoformat()
    api.delete(f"{INCIDENTS}INC-1/")
    assert texts(api.get(f"{INCIDENTS}INC-1/", as_of=then)) == ["Bounces"]


def test_null_clears_an_incidents_service(api):
    api.file("Mail bounces", service="mail")
    assert api.patch(f"{INCIDENTS}INC-1/", {"service": None})["service"] is None


def test_a_replacement_takes_the_place_of_the_old_fact_in_its_incident(api):
    old = api.file("Mail bounces", service="mail", fix="Restart it")["entries"][0]
    new = api.add("Repair the record", "fix", supersedes=old["id"])
    assert (new["service"], new["incident"]["fix"]) == ("mail", "Repair the record")


def test_a_write_key_deletes_by_any_filter(api):
    fact = api.add("The cache is per pod")
    api.post(f"/api/v1/memories/{fact['id']}/archive/")
    api.delete("/delete", state="archived,current", status=403)
    assert api.delete("/delete", state="archived")["deleted"] == 1

    api.file("Mail bounces", service="mail")
    api.file("Disk full", service="db")
    api.delete("/delete", service="mail")
    assert [each["title"] for each in api.get(INCIDENTS)["results"]] == ["Disk full"]


def test_the_system_filter_finds_an_incident_by_its_title(api):
    api.file("Importer crashes", system="Billing")
    api.file("Importer hangs", system="Shipping", symptoms=["The importer is stuck"])
    found = api.recall("importer", system="billing")
    assert [each["label"] for each in found["incidents"]] == ["INC-1"]
    assert found["memories"] == []


def test_ids_that_differ_only_in_a_secret_stay_apart(api):
    ids = [f"https://ci.example.com/run?token=ghp_{letters * 9}" for letters in ("a1B2", "c3D4")]
    first, second = (api.file("Build broke", external_id=each) for each in ids)
    assert first["id"] != second["id"] and "ghp_" not in first["external_id"]
    assert api.file("Build broke again", external_id=ids[0])["id"] == first["id"]


def test_a_title_that_comes_too_late_is_reported(api):
    def add(title):
        return api.post("/add", {"text": "Mail bounces", "title": title, "conversation_id": "mail"})

    assert add("No mail")["message"] is None
    assert "INC-1 has one already" in add("Still no mail")["message"]


def test_a_duration_may_have_several_units(api):
    api.add(
        "The cache is per pod", occurred_at=(timezone.now() - timedelta(minutes=80)).isoformat()
    )
    assert [api.get("/list", recent=span)["count"] for span in ("1h", "1h30m")] == [0, 1]
    assert api.get("/list", recent="1h30", status=400)["field"] == "recent"
