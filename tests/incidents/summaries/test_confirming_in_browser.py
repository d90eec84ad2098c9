import pytest
from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.incidents.summaries.test_confirming import (
    CAUSE,
    FIX,
    NOTES,
    SYMPTOM,
    WRONG,
    inferred,
)


@pytest.fixture
def queue(live, live_project):
    entries = inferred(symptom=SYMPTOM, root_cause=CAUSE, fix=WRONG)
    for title in ("Checkout is down", "Checkout is down again"):
        body = {"title": title, "entries": entries, "prose": [NOTES]}
        live_project.api.post("/api/v1/incidents/", json=body).raise_for_status()
    live.settle()  # The reading decides which sentence is picked at first.
    return f"/p/{live_project.slug}/incidents/1/source/?queue=all"


def test_by_keyboard_and_on_a_phone_without_scripts(live, live_project, open_page, queue):
    email = live.new_member(live_project)
    page = open_page(email)
    page.goto(queue)
    for key in ("1", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator(".part.fix .picked")).to_have_text(CAUSE)
    for key in ("ArrowDown", "3", "x"):
        page.keyboard.press(key)
    expect(page.locator(".part.fix .picked")).to_have_text(FIX)
    assert_accessible(page)
    with page.expect_navigation():
        page.keyboard.press("y")

    session = page.context.storage_state()
    phone = open_page(size="phone", java_script_enabled=False, storage_state=session)
    phone.goto(page.url)
    phone.locator(".segmented").get_by_label("Cause").check()
    phone.locator(".line", has_text=WRONG).click()
    phone.get_by_role("button", name="Confirm", exact=True).click()
    expect(phone.get_by_text("Nothing is left to confirm")).to_be_visible()

    first, second = (live_project.api.get(f"/api/v1/incidents/{n}/summary/").json() for n in (1, 2))
    assert (first["summary"]["fix"]["text"], first["none"]) == (FIX, ["symptom"])
    assert second["summary"]["cause"]["text"] == WRONG
