"""A page is opened, a colleague changes the incident or fact, and then the page's form is sent."""

import pytest
from bs4 import BeautifulSoup

from tests.guards.forms import form_in

PAGE, API = "/p/shop/incidents/1/", "/api/v1/incidents/INC-1/"
THEIRS = {"title": "Orders hang", "service": "orders", "severity": "sev1", "topics": ["db"]}
LESSON = {"entry_kind": "fix", "entry_text": "Raised the limit", "entry_evidence": ""}
PRESSED = {"edit": {}, "closeout": {"go": "file", **LESSON}}


@pytest.fixture(autouse=True)
def incident(api):
    return api.file("Slow", service="checkout", severity="sev3", topics=["web"], status="open")


def opened(web, form, page=PAGE):
    return form_in(web.get(page), f"{PAGE}{form}/")


def versions(page):
    return [each.text for each in BeautifulSoup(page.text, "lxml").select("[role=alert] dd")]


def stored(api, *names):
    incident = api.get(API)
    return {name: incident[name] for name in names}


@pytest.mark.parametrize("form", PRESSED)
def test_edits_of_different_fields_both_stand(api, web, form):
    mine = opened(web, form, f"{PAGE}{form}/") | PRESSED[form] | {"environment": "production"}
    api.patch(API, THEIRS)

    assert web.post(f"{PAGE}{form}/", mine).status_code == 302

    assert stored(api, *THEIRS, "environment") == THEIRS | {"environment": "production"}


@pytest.mark.parametrize("form", PRESSED)
def test_after_a_conflict_only_ones_own_edits_are_sent_again(api, web, form):
    path = f"{PAGE}{form}/"
    mine = opened(web, form, path) | PRESSED[form] | {"title": "Slow logins", "environment": "eu"}
    api.patch(API, THEIRS)

    refusal = web.post(path, mine)

    assert (refusal.status_code, versions(refusal)) == (409, ["Orders hang", "Slow logins"])
    assert stored(api, *THEIRS) == THEIRS
    api.patch(API, {"severity": "sev2"})
    assert web.post(path, form_in(refusal, path) | PRESSED[form]).status_code == 302
    wanted = THEIRS | {"title": "Slow logins", "environment": "eu", "severity": "sev2"}
    assert stored(api, *wanted) == wanted


def test_a_clash_outlasts_the_steps_of_a_closeout_and_other_edits_show_at_once(api, web):
    path = f"{PAGE}closeout/"
    form = opened(web, "closeout", path) | {"title": "Slow logins"}
    api.patch(API, THEIRS)

    for step in "231":
        form = form_in(web.post(path, form | {"go": step}), path)

    assert (form["title"], form["service"]) == ("Slow logins", "orders")
    assert versions(web.post(path, form | {"go": "file"})) == ["Orders hang", "Slow logins"]


def test_revising_a_closeout_does_not_end_what_was_reopened(api, web):
    api.post(f"{API}close/")
    path = f"{PAGE}closeout/"
    form = opened(web, "closeout", path) | PRESSED["closeout"]
    api.post(f"{API}resume/")

    refusal = web.post(path, form)

    assert versions(refusal)[0] == api.get(API)["status"] == "open"
    web.post(path, form_in(refusal, path) | {"go": "file"})
    assert api.get(API)["status"] == "resolved"


def test_a_form_that_gives_only_its_revision_is_refused_when_stale(api, web, incident):
    api.patch(API, {"severity": "sev1"})
    refusal = web.post(f"{PAGE}edit/", {"title": "Down", "revision": incident["revision"]})
    assert (refusal.status_code, versions(refusal)) == (409, ["Slow", "Down"])


def test_resume_does_not_reopen_what_was_resolved_since(api, web):
    api.post(f"{API}pause/")
    form = opened(web, "resume")
    api.post(f"{API}close/")

    refusal = web.post(f"{PAGE}resume/", form)

    assert refusal.status_code == 409 and "INC-1 is resolved now" in refusal.text
    assert api.get(API)["status"] == "resolved"


@pytest.mark.parametrize(
    ("form", "typed", "status"),
    [
        ("resume", {}, "open"),
        ("pause", {"next_step": "Wait"}, "paused"),
        ("close", {"outcome": "unresolved"}, "closed"),
    ],
)
def test_an_edit_of_the_title_is_no_bar_to_moving_it_on(api, web, form, typed, status):
    sent = opened(web, form) | typed
    api.patch(API, THEIRS)

    assert web.post(f"{PAGE}{form}/", sent).status_code == 302
    assert stored(api, *THEIRS, "status") == THEIRS | {"status": status}


@pytest.mark.parametrize(("verb", "body"), [("close", {}), ("merge", {"into": "INC-2"})])
@pytest.mark.parametrize(("form", "field"), [("pause", "next_step"), ("close", "note")])
def test_a_refused_handover_or_ending_keeps_its_text(api, web, form, field, verb, body):
    api.file("Down", status="open")
    sent = opened(web, form) | {field: "Look at the pool"}
    api.post(f"{API}{verb}/", body)

    refusal = web.post(f"{PAGE}{form}/", sent)

    assert refusal.status_code == 409 and "Look at the pool" in refusal.text
    assert api.get("/api/v1/incidents/INC-2/")["status"] == "open"


@pytest.mark.parametrize(("page", "button"), [("", "verify/"), ("history/", "history/1/")])
def test_a_button_does_not_act_on_wording_that_was_never_shown(api, web, page, button):
    fact = api.add("Backoff is 30 s")["id"]
    path = f"/p/shop/facts/{fact}/"
    api.put("/update", {"memory_id": fact, "text": "Backoff is 45 s"})
    form = form_in(web.get(path + page), path + button)
    api.put("/update", {"memory_id": fact, "text": "Backoff is 60 s"})

    assert web.post(path + button, form).status_code == 409

    now = api.get(f"/api/v1/memories/{fact}/")
    assert (now["memory"], now["verified_at"]) == ("Backoff is 60 s", None)


def test_boxes_are_merged_one_by_one(admin, settings):
    settings.PRIVATE_DESTINATIONS = ["127.0.0.1/32"]
    web, page = admin.browser, "/p/shop/settings/notices/"
    chat = {"name": "chat", "channel": "slack", "address": "http://127.0.0.1:9/x"}
    made = admin.post("/api/v1/destinations/", chat)
    first, second, *others = made["notices"]
    form = form_in(web.get(page), f"{page}{made['id']}/")
    admin.patch(f"/api/v1/destinations/{made['id']}/", {"notices": [second, *others]})

    web.post(f"{page}{made['id']}/", form | {"notices": [first, *others]})

    assert admin.get("/api/v1/destinations/")["results"][0]["notices"] == sorted(others)


def test_project_settings_do_not_share_again_what_a_colleague_stopped_sharing(admin):
    web, page = admin.browser, "/p/shop/settings/"
    web.post(page, form_in(web.get(page), page) | {"shares_patterns": "on"})
    stale, unticked = (form_in(web.get(page), page) for _ in range(2))
    del unticked["shares_patterns"]
    web.post(page, unticked)

    web.post(page, stale | {"name": "Store"})

    admin.project.refresh_from_db()
    assert (admin.project.name, admin.project.shares_patterns) == ("Store", False)
