from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.memory.review.pairs import LONG, SHORT


def add(project, *texts):
    for text in texts:
        body = {"text": text, "kind": "constraint", "service": "billing"}
        project.api.post("/add", json=body).raise_for_status()


def current(project):
    return {fact["memory"]: fact for fact in project.api.get("/list").json()["results"]}


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_lead_merges_a_contradiction_by_keyboard_and_undoes_it(live, live_project, open_page):
    add(live_project, SHORT, LONG)
    live.settle()
    page = open_page(live.new_member(live_project, "lead"))
    page.goto(f"/p/{live_project.slug}/review/")
    expect(page.get_by_role("heading", name="30 s against 2 min")).to_be_visible()
    assert_accessible(page)

    merged = "The retry backoff starts at 30 s and grows to 2 min."
    page.keyboard.press("m")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(merged)
    press(page, "Control+Enter")
    expect(page.get_by_text("Nothing to decide")).to_be_visible()
    assert list(current(live_project)) == [merged]

    press(page, "u")
    expect(page.get_by_role("heading", name="30 s against 2 min")).to_be_visible()
    assert set(current(live_project)) == {SHORT, LONG}
    press(page, "2")
    assert list(current(live_project)) == [LONG]


def test_a_lead_completes_an_audit(live, live_project, open_page):
    add(live_project, "Deploy freeze.", "Hotfix on node 4.", "Skip lint for now.", "Temporary DNS.")
    page = open_page(live.new_member(live_project, "lead"))
    page.goto(f"/p/{live_project.slug}/audit/")
    page.get_by_role("button", name="Open an audit now").click()
    expect(page.get_by_role("heading", name="0 of 4 done")).to_be_visible()
    assert_accessible(page)
    true, _, _, snoozed = page.locator(".audit-item .wording").all_inner_texts()

    press(page, "t")
    page.keyboard.press("e")
    page.get_by_role("textbox", name="The fact as it should read").fill("It is permanent.")
    press(page, "Control+Enter")
    page.keyboard.press("x")
    page.keyboard.type("No longer so")
    press(page, "Enter")
    press(page, "s")
    expect(page.get_by_role("heading", name="4 of 4 done")).to_be_visible()
    page.get_by_role("button", name="Close the audit").click()
    expect(page.get_by_text("The audit is closed.")).to_be_visible()
    expect(page.get_by_text("1 still true, 1 corrected, 1 archived, 1 snoozed.")).to_be_visible()
    verified = {text: bool(fact["verified_at"]) for text, fact in current(live_project).items()}
    assert verified == {true: True, "It is permanent.": True, snoozed: False}


def test_a_lead_archives_in_bulk_and_undoes_it(live, live_project, open_page):
    add(live_project, "The mirror is read-only.", "Invoices are numbered by entity.")
    page = open_page(live.new_member(live_project, "lead"))
    page.goto(f"/p/{live_project.slug}/facts/")
    page.get_by_label("Select all shown").check()
    expect(page.locator("#bulk")).to_contain_text("2 selected")
    assert_accessible(page)
    page.get_by_role("button", name="Archive").click()
    page.keyboard.type("Retired")
    press(page, "Enter")
    expect(page.locator("[data-saved]")).to_contain_text("Archived 2 facts.")
    assert current(live_project) == {}
    press(page, "u")
    assert len(current(live_project)) == 2
