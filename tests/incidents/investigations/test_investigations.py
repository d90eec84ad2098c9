import pytest

from tests.callers import Caller

SYMPTOM = "Login returns 401 after the token refresh: invalid_grant from the identity provider"


def attempt(api, incident, outcome="resolved", **fields):
    body = {"symptom": SYMPTOM, "outcome": outcome, **fields}
    return api.post(f"/api/v1/incidents/{incident['id']}/attempts/", body)


def fact(api, memory_id):
    return api.get(f"/api/v1/memories/{memory_id}/")


def test_a_paused_investigation_is_resumed_by_another_from_the_recap_alone(api, project):
    api.file("Old news", fix="Rebooted", occurred_at="2020-01-01")
    incident = api.file("Slow logins", service="auth", text="Ruled out: Redis (load normal).")
    api.file("Disk full", fix="Rotated the logs")
    attempt(api, incident, "failed", fix="Restart the pods")
    api.post("/api/v1/incidents/INC-2/entries/", {"text": "Hypothesis: DNS is slow."})
    handover = {"hypothesis": "Key rotation", "next_step": "Time the JWKS fetch"}
    api.post("/api/v1/incidents/INC-2/pause/", handover)

    colleague = Caller.person(project, "engineer")
    recap = colleague.get("/api/v1/recap/")
    assert [item["title"] for item in recap["investigations"]] == ["Slow logins", "Disk full"]
    item = recap["investigations"][0]
    assert (item["status"], item["hypothesis"]["memory"]) == ("paused", "Key rotation")
    assert [each["memory"] for each in item["ruled_out"]] == ["Redis", "Restart the pods"]
    for line in ("Ruled out: Redis (load normal)", "Next step: Time the JWKS fetch"):
        assert line in recap["text"]

    resumed = colleague.post(f"/api/v1/incidents/{item['label']}/resume/")
    assert (resumed["status"], resumed["assignee"]) == ("open", colleague.user.email)
    assert len(colleague.get("/api/v1/recap/", open_only="true")["investigations"]) == 1


def test_precedents_follow_the_symptoms_and_leave_the_incident_itself_out(api):
    known = api.file("Refresh tokens rejected", symptoms=SYMPTOM, fix="Sync the clocks")
    api.file("Printer jam", fix="Paper")
    live = api.file("Something is off")
    api.post(f"/api/v1/incidents/{live['id']}/entries/", {"symptoms": [SYMPTOM]})
    found = api.get(f"/api/v1/incidents/{live['id']}/precedents/")["incidents"]
    assert found[0]["id"] == known["id"] and live["id"] not in [each["id"] for each in found]


def test_closing_with_an_attempt_fills_in_the_closeout(api):
    incident = api.file("Logins fail", system="shop", environment="qa")
    failed = attempt(api, incident, "failed", diagnosis="Bad secret", fix="Rotate the secret")
    unsure = attempt(api, incident, "needs_investigation", diagnosis="Clock skew", fix="Run NTP")
    close = f"/api/v1/incidents/{incident['id']}/close/"
    api.post(close, {"resolving_attempt": failed["id"]}, status=400)
    closed = api.post(close, {"resolving_attempt": unsure["id"]})
    assert (closed["root_cause"], closed["fix"]) == ("Clock skew", "Run NTP")
    assert (closed["status"], closed["resolving_attempt_id"]) == ("resolved", unsure["id"])
    found = api.get("/api/v1/incidents/", system="shop", environment="qa", outcome="resolved")
    assert found["count"] == 1 and api.get("/api/v1/incidents/", outcome="other")["count"] == 0
    stats = api.get("/api/v1/stats/")["by_system"]["shop"]
    assert (stats["sessions"], stats["attempt_outcomes"]) == (1, {"failed": 1, "resolved": 1})


def test_two_reports_of_one_outage_are_offered_merged_and_parted(api):
    first = api.file("Checkout is down", service="checkout", symptoms="502s")
    second = api.file("Cannot pay", service="Checkout", symptoms="Spinner never ends")
    assert [each["id"] for each in second["open_on_service"]] == [first["id"]]
    tried = attempt(api, second, "failed", fix="Reload")

    merged = api.post("/api/v1/incidents/INC-2/merge/", {"into": "INC-1"})
    assert {"502s", "Spinner never ends", "Cannot pay"} < {e["memory"] for e in merged["entries"]}
    assert api.get("/api/v1/incidents/")["count"] == api.get("/api/v1/stats/")["sessions"] == 1
    assert api.get("/api/v1/incidents/INC-1/attempts/")["results"][0]["id"] == tried["id"]
    assert api.add("Later news", conversation_id="INC-2")["incident"]["label"] == "INC-1"
    api.post("/api/v1/incidents/INC-1/merge/", {"into": "INC-2"}, status=400)
    api.put("/update", {"memory_id": second["entries"][0]["id"], "text": "Endless spinner"})

    parted = api.delete("/api/v1/incidents/INC-2/merge/")
    assert [e["memory"] for e in parted["entries"]] == ["Endless spinner", SYMPTOM, "Reload"]
    remaining = api.get("/api/v1/incidents/INC-1/")["entries"]
    assert [e["memory"] for e in remaining] == ["502s", "Later news"]


def test_reuse_is_counted_once_per_incident_and_failure_apart(api):
    fix = attempt(api, api.file("First"), fix="Sync the clocks")["fix_id"]
    assert fact(api, fix)["worked_count"] == 1
    second, third = api.file("Second"), api.file("Third")
    for _ in range(2):
        assert attempt(api, second, reused_fix=fix)["fix"] == "Sync the clocks"
        attempt(api, third, "failed", reused_fix=fix)
    assert (fact(api, fix)["worked_count"], fact(api, fix)["failed_count"]) == (2, 1)


def test_only_a_person_verifies_and_an_edit_clears_it(api, lead):
    memory_id = api.add("Drain before upgrading", "fix")["id"]
    asked = api.post(f"/api/v1/memories/{memory_id}/verify/")
    assert asked["verified_at"] is None and "waits for a lead" in asked["message"]
    assert lead.get("/list", awaiting_verification="true")["count"] == 1
    assert lead.post(f"/api/v1/memories/{memory_id}/verify/")["verified_by"] == lead.user.email
    assert lead.get("/list", awaiting_verification="true")["count"] == 0
    assert api.put("/update", {"memory_id": memory_id, "topics": ["k8s"]})["verified_at"]
    assert api.put("/update", {"memory_id": memory_id, "text": "Cordon"})["verified_at"] is None


def test_services_are_renamed_and_merged_reversibly(api, lead):
    api.add("Uses port 81", service="pay")
    api.file("Down", service="payments", symptoms="502")
    ids = {each["name"]: each["id"] for each in lead.get("/api/v1/services/")["results"]}
    path = f"/api/v1/services/{ids['pay']}/"

    def services(**filters):
        return sorted(each["service"] for each in api.get("/list", **filters)["results"])

    lead.post(f"{path}rename/", {"name": "payments"}, status=409)
    lead.post(f"{path}rename/", {"name": "till"})
    assert services(service="pay") == ["till"]
    lead.post(f"{path}merge/", {"into": ids["payments"]})
    api.add("Written since", service="pay")
    assert services(service="till") == ["payments"] * 3
    lead.delete(f"{path}merge/")
    assert services() == ["payments", "payments", "till"]
    assert services(service="pay") == ["till"]


@pytest.mark.parametrize("recent", ["soon", "5", "-1h", "99999999w"])
def test_a_bad_duration_is_named(api, recent):
    assert api.get("/api/v1/recap/", recent=recent, status=400)["field"] == "recent"
