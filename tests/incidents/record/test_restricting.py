import pytest

from accounts.models import AdminLogEntry, Membership
from incidents.models import Delivery
from tests.callers import Caller, drain
from tests.incidents.alerts import senders

PATH = "/api/v1/incidents/INC-1/"


@pytest.fixture
def engineer(project):
    return Caller.person(project, "engineer")


def test_an_engineer_opens_one_restricted_and_only_a_lead_widens_it(project, api, lead, engineer):
    colleague = Caller.person(project, "engineer")
    engineer.browser.post("/p/shop/incidents/new/", {"title": "Key leaked", "restricted": "on"})
    assert engineer.get(PATH)["restricted"]
    drain("embed")
    assert "Restricted" in engineer.browser.get("/p/shop/", {"q": "Key leaked"}).text
    colleague.get(PATH, status=404)
    assert api.file("Another")["label"] == "INC-2"

    named = {"members": [colleague.user.email.upper()]}
    engineer.put(f"{PATH}restriction/", named, status=403)
    lead.put(f"{PATH}restriction/", {"members": ["nobody@example.com"]}, status=400)
    lead.put(f"{PATH}restriction/", named)
    assert colleague.get(PATH)["title"] == "Key leaked"
    engineer.get(PATH, status=404)
    events = AdminLogEntry.objects.filter(event__contains="restrict").values_list(
        "event", flat=True
    )
    assert set(events) == {"incident restricted", "restriction changed"}

    Membership.objects.filter(user=colleague.user).delete()
    Membership.objects.create(project=project, user=colleague.user, role="engineer")
    colleague.get(PATH, status=404)


def test_an_agent_cannot_restrict_and_nothing_is_half_filed(api, lead):
    api.post("/api/v1/incidents/", {"title": "Key leaked", "restricted": True}, status=403)
    assert lead.get("/api/v1/incidents/")["count"] == 0


def test_its_names_cannot_be_written_to_or_taken(api, lead):
    lead.file("Key leaked", restricted=True, external_id="SEC-1", conversation_id="leak")
    api.post("/api/v1/incidents/", {"title": "Key leaked", "external_id": "SEC-1"}, status=409)
    api.post("/api/v1/incidents/", {"title": "Other", "conversation_id": "leak"}, status=409)
    for name in ("leak", "INC-1"):
        api.post("/add", {"text": "A note", "conversation_id": name}, status=409)


def test_undoing_an_earlier_edit_does_not_lift_it(api, lead):
    lead.file("Key leaked")
    change = lead.patch(PATH, {"title": "Key stolen"})["change_id"]
    lead.post(f"{PATH}restriction/")
    api.post(f"/api/v1/changes/{change}/undo/", status=404)
    lead.post(f"/api/v1/changes/{change}/undo/")
    api.get(PATH, status=404)


def test_merging_never_brings_it_into_the_open(api, lead):
    lead.file("Key leaked", fix="Rotate it", restricted=True)
    lead.file("Odd logins")
    lead.post(f"{PATH}merge/", {"into": "INC-2"}, status=409)
    lead.post("/api/v1/incidents/INC-2/merge/", {"into": "INC-1"})
    lead.delete("/api/v1/incidents/INC-2/merge/")
    assert api.get("/api/v1/incidents/")["count"] == 0


def test_others_neither_show_its_fix_nor_lose_their_own(api, lead):
    secret = lead.file("Key leaked", fix="Rotate the key")["entries"][0]["id"]
    own = lead.file("Odd logins", fix="Block the range")["entries"][0]["id"]
    touched = [{"memory_id": secret, "action": "worked_again"}]
    lead.post("/api/v1/closeouts/", {"title": "Leak again", "touched": touched})
    lead.add("Revoke the wombat key", "fix", conversation_id="INC-1", supersedes=own)
    lead.post(f"{PATH}restriction/")

    assert api.get("/api/v1/incidents/INC-2/")["fix"] == "Block the range"
    seen = [
        api.get(f"/api/v1/incidents/INC-{n}/{more}") for n in (2, 3) for more in ("", "history/")
    ]
    assert "Rotate" not in str(seen) and "wombat" not in str(seen)
    lead.post("/api/v1/closeouts/", {"title": "A third", "touched": touched}, status=409)


def test_it_shows_the_fix_that_it_reused_though_no_count_does(api, lead):
    fix = lead.file("Odd logins", fix="Block the range")["entries"][0]["id"]
    touched = [{"memory_id": fix, "action": "worked_again"}]
    lead.post("/api/v1/closeouts/", {"title": "Break-in", "touched": touched, "restricted": True})
    assert lead.get("/api/v1/incidents/INC-2/")["summary"]["fix"]["text"] == "Block the range"
    assert api.get(f"/api/v1/memories/{fix}/")["worked_count"] == 1


def test_its_alert_goes_with_it_and_no_notice_tells_of_it(api, admin, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example"
    admin.post(
        "/api/v1/destinations/", {"name": "all", "channel": "email", "address": "a@example.com"}
    )
    source = senders.Source(admin)
    source.send(senders.alert("OddLogins", "Many logins from one range"))
    drain("alert")
    [alert] = api.get("/api/v1/alerts/")["results"]
    admin.post(f"/api/v1/alerts/{alert['id']}/investigate/")
    admin.post(f"{PATH}restriction/")
    admin.post(f"/api/v1/alerts/{alert['id']}/resolve/")
    drain("alert", "alert_firing", "alert_resolved", "deliver")
    assert api.get("/api/v1/alerts/")["count"] == 0
    assert "Many logins" not in str([api.get("/api/v1/accesses/"), api.get("/api/v1/dashboard/")])
    assert "Many logins" in str(admin.get("/api/v1/accesses/"))
    assert admin.get("/api/v1/alerts/")["results"][0]["incident"]["restricted"]
    assert not mailoutbox and not Delivery.objects.filter(status="sent")


def test_a_search_about_it_teaches_nothing_that_others_could_read(api, lead):
    lead.file("A wombat logs in", restricted=True)
    fix = lead.file("Odd logins", fix="Block the range")["entries"][0]["id"]
    for search in (lead.get(f"{PATH}precedents/"), lead.recall("a wombat logs in")):
        said = {"memory_id": fix, "verdict": "helpful", "recall_id": search["recall_id"]}
        lead.post("/api/v1/feedback/", said)
    touched = [{"memory_id": fix, "action": "worked_again"}]
    lead.post("/api/v1/closeouts/", {"title": "Someone logs in", "touched": touched})
    assert api.get("/api/v1/cues/")["count"] == 0


def test_a_repeated_request_neither_shows_it_nor_files_it_again(api, lead):
    request = {"body": {"title": "A wombat got in"}, "headers": {"Idempotency-Key": "once"}}
    api.post("/api/v1/incidents/", **request)
    edit = {"body": {"text": "Fence the wombat"}, "headers": {"Idempotency-Key": "twice"}}
    api.put(path := f"/v1/memories/{api.add('Wait', conversation_id='INC-1')['id']}/", **edit)
    lead.post(f"{PATH}restriction/")
    api.put(path, **edit, status=409)
    assert "wombat" not in str(api.post("/api/v1/incidents/", **request, status=409))
    assert lead.get("/api/v1/incidents/")["count"] == 1


def test_a_merge_that_was_undone_leaves_no_title_behind(api, lead):
    lead.file("A wombat got in")
    lead.file("Odd logins")
    lead.post(f"{PATH}merge/", {"into": "INC-2"})
    lead.delete(f"{PATH}merge/")
    lead.post(f"{PATH}restriction/")
    exported = b"".join(api.client.get("/api/v1/export/")).decode()
    assert "wombat" not in exported + str(api.get("/api/v1/incidents/INC-2/history/"))


def test_its_history_names_no_other_that_the_reader_may_not_see(lead, engineer):
    engineer.file("Key leaked", restricted=True)
    lead.file("Break-in", restricted=True)
    lead.post(f"{PATH}links/", {"incident": "INC-2"})
    assert "INC-2" in str(lead.get(f"{PATH}history/"))
    assert "INC-2" not in str(engineer.get(f"{PATH}history/"))


def test_no_runbook_is_made_from_its_fix(lead):
    fix = lead.file("Key leaked", fix="Rotate it", restricted=True)["entries"][0]["id"]
    lead.post("/api/v1/runbooks/", {"title": "Leaks", "text": "1. Go", "fix_id": fix}, status=409)


def test_lifting_replaces_again_what_it_had_replaced(api, lead):
    lead.file("Key leaked")
    old = lead.add("Brokers need a 4 GB heap", "gotcha")["id"]
    lead.add("Brokers need a 6 GB heap", "gotcha", conversation_id="INC-1", supersedes=old)
    lead.post(f"{PATH}restriction/")
    assert [fact["id"] for fact in api.get("/list")["results"]] == [old]
    lead.delete(f"{PATH}restriction/")
    assert [fact["memory"] for fact in api.get("/list")["results"]] == ["Brokers need a 6 GB heap"]
