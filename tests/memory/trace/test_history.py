from datetime import timedelta

from django.utils import timezone

from memory.access_log import log_delivery
from memory.models import Access
from memory.trace.jobs import forget_old_logs
from tests.callers import drain
from tests.databases import everything_stored

TRACE = {"X-Session-Id": "s/1", "X-Tool-Call-Id": "call-7"}


def test_history_shows_each_change_and_any_revision_can_be_restored(api):
    fact = api.add("Backoff is 30 s")
    path = f"/api/v1/memories/{fact['id']}/"
    api.patch(path, {"text": "Backoff is 2 min", "reason": "Tuned"}, headers=TRACE)
    api.delete(path)
    edit = api.get(f"{path}history/")["results"][1]
    assert (edit["tool_call_id"], edit["reason"]) == ("call-7", "Tuned")
    assert edit["changes"] == [
        {"field": "text", "before": "Backoff is 30 s", "after": "Backoff is 2 min"}
    ]
    restored = api.post(f"{path}history/1/restore/")
    assert (restored["memory"], restored["state"]) == ("Backoff is 30 s", "current")
    assert api.search("backoff")["results"][0]["memory"] == "Backoff is 30 s"
    api.post(f"{path}history/99/restore/", status=404)


def test_an_incident_can_be_read_as_it_stood(api):
    before = timezone.now().isoformat()
    incident = api.file("Slow logins", text="Hypothesis: key rotation")
    then = timezone.now().isoformat()
    api.patch("/api/v1/incidents/INC-1/", {"title": "Sluggish sign-in", "status": "closed"})
    api.delete("/api/v1/incidents/INC-1/")
    old = api.get("/api/v1/incidents/INC-1/", as_of=then)
    assert (old["title"], old["status"], old["entries"]) == (
        "Slow logins",
        "open",
        incident["entries"],
    )
    assert api.recall("slow logins", as_of=then)["incidents"][0]["title"] == "Slow logins"
    api.get("/api/v1/incidents/INC-1/", as_of=before, status=404)


def test_a_session_shows_what_was_served_in_the_words_of_the_time(api):
    fact = api.post("/add", {"text": "Backoff is 30 s"}, headers=TRACE)["results"][0]
    reply = api.post("/search", {"query": "backoff", "limit": 3}, headers=TRACE)
    log_delivery(api.actor, reply["recall_id"], "1. Backoff is 30 s")
    api.put("/update", {"memory_id": fact["id"], "text": "Backoff is 2 min"})

    write, search = api.get("/api/v1/sessions/s/1/")["results"]
    assert (write["operation"], search["query"], search["filters"]) == (
        "add",
        "backoff",
        {"limit": 3},
    )
    served = search["facts"][0]
    assert (served["memory"], served["rank"]) == ("Backoff is 30 s", 1)
    assert (served["score"], search["delivered_text"]) == (
        reply["results"][0]["score"],
        "1. Backoff is 30 s",
    )
    assert api.get("/api/v1/sessions/")["results"][0]["searches"] == 1
    counts = [
        api.get("/api/v1/accesses/", **filters)["count"]
        for filters in (
            {"memory_id": fact["id"]},
            {"tool_call_id": "call-7"},
            {"session_id": "s/1", "mode": "write"},
            {"actor": "nobody"},
            {"after": timezone.now().isoformat()},
        )
    ]
    assert counts == [3, 2, 1, 0, 0]


def test_a_recall_shows_its_incidents_under_the_titles_of_the_time(api, lead):
    api.file("Slow logins", fixes=["Cache the key set"])
    api.file("Disk full", fixes=["Prune thumbnails after slow uploads"])
    reply = api.recall("slow logins")
    api.patch("/api/v1/incidents/INC-1/", {"title": "Key set fetched on every call"})
    api.delete("/api/v1/incidents/INC-2/")

    logged = api.get(f"/api/v1/accesses/{reply['recall_id']}/")["incidents"]
    assert [(each["title"], each["rank"], each["deleted"]) for each in logged] == [
        ("Slow logins", 1, False),
        ("Disk full", 2, True),
    ]
    assert [(each["label"], each["score"], each["weak"]) for each in logged] == [
        (hit["label"], hit["score"], hit["weak"]) for hit in reply["incidents"]
    ]
    page = lead.browser.get(f"/p/shop/trace/{reply['recall_id']}/").text
    assert '"/p/shop/incidents/1/"' in page and '"/p/shop/incidents/2/history/"' in page


def test_old_log_entries_are_forgotten(api, settings):
    api.add("Old")
    Access.objects.update(at=timezone.now() - timedelta(days=31))
    api.add("New")
    settings.ACCESS_LOG_DAYS = 0
    forget_old_logs()
    assert Access.objects.count() == 2
    settings.ACCESS_LOG_DAYS = 30
    forget_old_logs()
    assert Access.objects.count() == 1


def test_a_purge_leaves_the_words_only_where_it_says(api, admin):
    text = "Bug: exports leak.\nRoot cause: the **Zanzibar** account\nwas shared.\nFix: split it."
    incident = api.post("/api/v1/incidents/", {"text": text}, headers={"Idempotency-Key": "k"})
    cause = next(entry for entry in incident["entries"] if entry["kind"] == "root_cause")
    path = f"/api/v1/memories/{cause['id']}/"
    reply = api.search("Was it because the Zanzibar account was shared?")
    log_delivery(api.actor, reply["recall_id"], "Cause: the Zanzibar acc…")
    api.post(
        "/api/v1/feedback/", {"memory_id": cause["id"], "verdict": "wrong", "reason": "Zanzibar?"}
    )
    then = timezone.now().isoformat()
    api.patch(path, {"text": "The Quixote account was shared", "reason": "Not Zanzibar"})
    drain("embed")
    assert "zanzibar" in everything_stored().lower()

    api.post(f"{path}purge/", status=403)
    purged = admin.post(f"{path}purge/", {"reason": "Customer name"})

    # Someone's own question is theirs, so it is named and not erased.
    assert purged["also_in"] == [] and [place["place"] for place in purged["places"]] == ["log"]
    [asked] = everything_stored("zanzibar").splitlines()
    assert "Was it because" in asked and "Cause:" not in asked
    assert not everything_stored("quixot") and everything_stored("split it")
    assert "Zanzibar" not in str(api.search("account shared", as_of=then))
    last = api.get(f"{path}history/")["results"][-1]
    assert (last["operation"], last["memory"], last["reason"]) == (
        "purge",
        "[purged]",
        "Customer name",
    )
    api.post(f"{path}restore/", status=409)
    api.post(f"{path}history/1/restore/", status=409)


def test_a_purge_reaches_a_title_and_names_other_facts_with_the_same_words(api, admin):
    fact = api.add(
        "Zanzibar Holdings cannot sign in. It began at noon.", "symptom", conversation_id="NEW"
    )
    other = api.add("Zanzibar Holdings cannot sign in. It began at noon.")
    assert admin.post(f"/api/v1/memories/{fact['id']}/purge/")["also_in"] == [other["id"]]
    admin.post(f"/api/v1/memories/{other['id']}/purge/")
    assert "zanzibar" not in everything_stored().lower()


def test_the_log_of_a_search_across_projects_quotes_only_its_own(lead, outsider):
    outsider.add("The ledger password rota is kept by the bittern team")
    lead.add("The ledger stalls at noon")
    lead.user.memberships.create(project=outsider.project, role="viewer")
    page = lead.browser.get("/p/shop/", {"q": "ledger", "scope": "all"})
    assert "bittern" in page.text

    logged = lead.get(f"/api/v1/accesses/{page.context['reply'].recall_id}/")

    assert [fact["memory"] for fact in logged["facts"]] == ["The ledger stalls at noon"]
