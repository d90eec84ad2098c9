"""Stale, repeated and refused forms in Chromium."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect

from tests.browsing import assert_accessible

expect.set_options(timeout=30_000)

API = "/api/v1/incidents/INC-1/"
THEIRS = {"title": "Orders hang", "service": "orders", "severity": "sev1", "topics": ["db"]}


@pytest.fixture
def api(live_project):
    incident = {"title": "Slow", "service": "checkout", "status": "open"}
    live_project.api.post("/api/v1/incidents/", json=incident)
    return live_project.api


@pytest.fixture
def page(live, live_project, open_page):
    return open_page(live.new_member(live_project, "admin"))


@pytest.fixture
def visit(page, live_project):
    return lambda path: page.goto(f"/p/{live_project.slug}/{path}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def stored(api, *names):
    incident = api.get(API).json()
    return {name: incident[name] for name in names}


def test_a_closeout_and_its_draft_leave_a_colleagues_edits_alone(api, page, visit):
    visit("incidents/1/closeout/")
    page.get_by_label("What happened?").fill("Slow logins")
    page.get_by_label("Environment").fill("eu")
    api.patch(API, json=THEIRS)
    visit("incidents/1/")
    visit("incidents/1/closeout/")
    expect(page.get_by_label("Environment")).to_have_value("eu")
    expect(page.get_by_label("Service")).to_have_value("orders")

    page.get_by_role("button", name="What it touched").click()
    press(page, "File the closeout")
    expect(page.get_by_role("alert").locator("dd")).to_have_text(["Orders hang", "Slow logins"])
    assert_accessible(page)
    press(page, "File the closeout")

    expect(page.get_by_text("INC-1 is closed out.")).to_be_visible()
    wanted = THEIRS | {"title": "Slow logins", "environment": "eu"}
    assert stored(api, *wanted) == wanted
    page.get_by_role("link", name="History").click()
    expect(page.locator(".timeline > li").first).to_contain_text("Closed out")
    assert_accessible(page)


def test_a_restored_draft_holds_only_what_was_typed(api, page, visit):
    visit("incidents/1/edit/")
    page.get_by_label("Environment").fill("eu")
    api.patch(API, json=THEIRS)
    visit("incidents/1/edit/")
    expect(page.get_by_label("Environment")).to_have_value("eu")
    expect(page.get_by_label("Title")).to_have_value("Orders hang")

    press(page, "Save")

    expect(page.get_by_text("Saved.")).to_be_visible()
    assert stored(api, *THEIRS, "environment") == THEIRS | {"environment": "eu"}


def test_a_handover_comes_back_in_its_dialog_and_a_stale_resume_does_nothing(api, page, visit):
    visit("incidents/1/")
    press(page, "Hand over")
    page.get_by_label("Current hypothesis").fill("The cache")
    page.get_by_label("Next step").fill("Flush it")
    api.post(f"{API}pause/", json={"hypothesis": "The pool"})
    press(page, "Pause")

    dialog = page.get_by_role("dialog", name="Pause and hand over")
    expect(dialog.get_by_role("alert").locator("dd")).to_have_text(["The pool", "The cache"])
    expect(dialog.get_by_label("Next step")).to_have_value("Flush it")
    assert page.url.endswith("/incidents/1/")
    assert_accessible(page)
    press(page, "Pause")
    expect(page.locator(".standing")).to_contain_text("Flush it")

    api.post(f"{API}close/", json={})
    press(page, "Resume")
    expect(page.get_by_role("alert")).to_contain_text("INC-1 is resolved now")
    assert stored(api, "status") == {"status": "resolved"}


def test_a_double_tap_on_a_slow_link_opens_one_incident(live_project, page, visit):
    visit("incidents/new/")
    page.locator("[name=title]").fill("Down")
    sent = []

    def lose_the_first_reply(route):
        sent.append(route.request)
        if len(sent) > 1:
            return route.continue_()
        headers = {name: route.request.all_headers()[name] for name in ("cookie", "content-type")}
        post = {"url": route.request.url, "content": route.request.post_data, "headers": headers}
        # Several at the same moment, as from a proxy that retries.
        with ThreadPoolExecutor(4) as pool:
            replies = list(pool.map(lambda _: httpx.post(**post, timeout=60), range(4)))
        assert {reply.headers["Location"] for reply in replies} == {
            f"/p/{live_project.slug}/incidents/1/"
        }
        return route.fulfill(status=204)

    page.route("**/incidents/new/", lose_the_first_reply)
    for _ in range(2):
        with page.expect_response("**/incidents/new/"):
            page.locator("main form .primary").click(no_wait_after=True)

    expect(page.get_by_text("INC-1 is open.")).to_have_count(1)
    assert live_project.api.get("/api/v1/incidents/").json()["count"] == 1


def test_reloading_keeps_the_invitation_that_was_just_copied(page, visit, open_page):
    visit("settings/members/")
    page.locator("[name=email]").fill("new@example.com")
    page.locator("[name=email]").press("Enter")
    link = page.locator("#shown-once").input_value()

    page.reload()

    expect(page.locator("#shown-once")).to_have_value(link)
    assert open_page().goto(link).status == 200


def test_an_empty_retag_keeps_the_selection_and_can_be_put_right(api, page, visit):
    api.post("/add", json={"text": "No deploys on Friday", "kind": "constraint"})
    visit("facts/?kind=constraint")
    page.get_by_label("Select: No deploys").check()
    press(page, "Retag")
    dialog = page.get_by_role("dialog", name="Retag")
    press(dialog, "Retag")

    expect(dialog.get_by_role("alert")).to_contain_text("at least one topic")
    assert page.url.endswith("/facts/?kind=constraint")
    dialog.get_by_label("Topics to add").fill("release")
    press(dialog, "Retag")
    expect(page.locator("[data-saved]")).to_contain_text("Retagged 1 fact.")
