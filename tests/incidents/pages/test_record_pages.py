import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.callers import Caller
from tests.guards.forms import form_in

MARKUP = '<img src=x onerror="alert(1)">'


def undo(web, page):
    return web.post(re.search(r'action="([^"]+/undo/)"', page.text)[1], follow=True)


def edit_form(web, path):
    return form_in(web.get(path), path)


def test_an_edit_changes_only_what_was_touched(api, web):
    fact = api.add("Two\nlines", topics=["old"], occurred_at="2025-03-01T10:00:42Z")
    web.cookies["zone"] = "America/Chicago"
    web.post(f"/p/shop/facts/{fact['id']}/verify/")
    path = f"/p/shop/facts/{fact['id']}/edit/"
    typed = {"text": "Two\r\nlines", "topics": "", "expires_at": "2099-01-01T09:00"}

    web.post(path, edit_form(web, path) | typed)

    now = api.get(f"/api/v1/memories/{fact['id']}/")
    assert (now["topics"], now["expires_at"]) == ([], "2099-01-01T15:00:00Z")
    assert now["occurred_at"] == fact["occurred_at"] and now["verified_at"]


@pytest.mark.parametrize("action", ["archive", "delete"])
def test_retiring_can_be_undone(api, web, pool, action):
    for path in ("/p/shop/incidents/1/", f"/p/shop/facts/{pool['of']['fix']['id']}/"):
        page = web.post(f"{path}{action}/", {"reason": "Gone"}, follow=True)
        assert api.get("/list", kind="fix")["count"] == 0
        assert "Restore" in web.get(path).text
        undo(web, page)
        assert api.get("/list", kind="fix")["count"] == 1


def test_entries_are_added_to_the_timeline_and_secrets_are_reported(api, web):
    api.file("Slow logins")
    secret = "ghp_" + "a1B2" * 9
    text = f"Ruled out: DNS (resolves). Next step: rotate {secret}"

    page = web.post("/p/shop/incidents/1/entries/", {"text": text}, follow=True).text

    assert "Added: ruled out, next step. Secrets were removed" in page
    assert "— resolves" in page and secret not in page


def test_an_incident_is_edited_and_linked(api, web, pool):
    api.file("Orders hang")
    path = "/p/shop/incidents/2/edit/"
    web.post(path, edit_form(web, path) | {"service": "orders", "status": "closed"})
    assert web.post("/p/shop/incidents/2/links/", {"other": "INC-9"}).status_code == 404
    web.post("/p/shop/incidents/2/links/", {"other": "inc-1"})

    assert "Orders hang" in web.get("/p/shop/incidents/1/").text
    assert "No root cause is recorded" in web.get("/p/shop/incidents/2/").text
    listed = web.get("/p/shop/incidents/", {"service": "orders", "status": "closed"}).text
    assert "Orders hang" in listed and pool["title"] not in listed


def test_a_fact_is_added_and_found_by_the_filters(web, pool):
    web.post("/p/shop/facts/new/", {"text": "No deploys on Friday", "kind": "constraint"})

    for filters in ({"kind": "constraint"}, {"contains": "FRIDAY", "service": ""}):
        facts = web.get("/p/shop/facts/", filters).context["facts"]
        assert [fact.memory for fact in facts] == ["No deploys on Friday"]
    assert web.get("/p/shop/facts/", {"after": "soon"}).status_code == 400


def test_a_service_gathers_its_incidents_and_standing_facts(api, web, pool):
    api.add("Drain before restarting", "gotcha", service="Check-out")
    api.add("Mail is slow at noon", "gotcha", service="mailer")
    checkout, _ = api.get("/api/v1/services/")["results"]
    assert (checkout["incidents"], checkout["facts"]) == (1, 6)

    page = web.get(f"/p/shop/services/{checkout['id']}/").text

    assert "Drain before" in page and "Move the report job" in page and "Mail is" not in page


def test_stored_text_stays_text_on_every_page(api, web):
    everywhere = dict.fromkeys(("service", "environment", "severity", "fix", "root_cause"), MARKUP)
    incident = api.file(
        f"`{MARKUP}` {MARKUP}", topics=[MARKUP], source_url="javascript:alert(1)", **everywhere
    )
    fact = incident["entries"][0]["id"]
    service = api.get("/api/v1/services/")["results"][0]["id"]
    paths = ["", "?q=img+onerror+alert", "?q=img+onerror+alert&view=timeline", "services/"]
    paths += ["incidents/", "incidents/1/", "incidents/1/edit/", "incidents/1/closeout/?step=2"]
    paths += ["facts/", f"facts/{fact}/", f"facts/{fact}/edit/", f"services/{service}/"]

    for path in paths:
        page = web.get(f"/p/shop/{path}").text
        assert "&lt;" in page, path
        assert "<img src=x" not in page and 'href="javascript' not in page, path


def test_a_viewer_is_offered_no_way_to_write(project, pool):
    viewer = Caller.person(project, "viewer").browser
    for path in ("incidents/1/", f"facts/{pool['of']['fix']['id']}/"):
        page = viewer.get(f"/p/shop/{path}").text
        assert re.findall(r'method="post" action="([^"]+)"', page) == ["/accounts/logout/"]


@pytest.mark.parametrize("path", ["", "?q=pool+limit", "incidents/", "facts/", "services/"])
def test_more_rows_take_no_more_queries(api, web, pool, path):
    def queries():
        web.get(f"/p/shop/{path}")
        with CaptureQueriesContext(connection) as captured:
            assert web.get(f"/p/shop/{path}").status_code == 200
        return len(captured)

    api.add("The pool limit is 20")
    # The briefing, which has a query of its own, starts at two incidents.
    api.file("Pool limit reached", fix="Raise the pool limit")
    few = queries()
    for number in range(4):
        api.file(f"Pool limit {number}", service=f"service-{number}", fix="Raise the pool limit")
    assert queries() <= few
