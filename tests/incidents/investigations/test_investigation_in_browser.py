"""An investigation from its first alert to its trace, as people work it."""

from playwright.sync_api import expect

from tests.browsing import assert_accessible

SYMPTOM = "Uploads fail with ENOSPC: no space left on device on the media volume"


def test_an_investigation_is_handed_over_and_closed_with_a_reused_fix(
    live, live_project, open_page
):
    earlier = {"title": "Media volume full", "service": "media", "symptoms": SYMPTOM}
    earlier |= {"root_cause": "Thumbnails were never pruned", "fix": "Prune old thumbnails"}
    live_project.api.post("/api/v1/incidents/", json=earlier).raise_for_status()
    live.settle()
    home = f"/p/{live_project.slug}"

    first = open_page(live.new_member(live_project), "phone")
    first.goto(f"{home}/incidents/new/")
    first.get_by_label("What is happening?").fill("Customers are complaining")
    first.get_by_label("Service").fill("media")
    first.get_by_role("button", name="Open it").click()
    expect(first.get_by_text("No precedent so far")).to_be_visible()
    first.get_by_label("Add to the timeline").fill(f"Symptom: {SYMPTOM}")
    first.get_by_role("button", name="Add", exact=True).click()
    expect(first.get_by_text("Prune old thumbnails")).to_be_visible()
    first.get_by_role("button", name="Hand over").click()
    first.get_by_label("Current hypothesis").fill("Inodes ran out")
    first.get_by_label("Next step").fill("Run df -i")
    first.get_by_role("button", name="Pause").click()
    expect(first.get_by_role("button", name="Resume")).to_be_visible()
    assert_accessible(first)
    first.goto(f"{home}/incidents/new/?service=media")
    expect(first.get_by_role("link", name="Customers are complaining")).to_be_visible()

    second = open_page(live.new_member(live_project))
    second.goto(f"{home}/recap/")
    expect(second.get_by_role("link", name="Run df -i")).to_be_visible()
    second.get_by_role("link", name="Customers are complaining").click()
    second.get_by_role("button", name="Resume").click()
    second.get_by_text("Rule it out").click()
    second.get_by_label("What shows that it is not this?").fill("inodes at 12%")
    second.get_by_role("button", name="Rule out").click()
    second.get_by_role("link", name="Record an attempt").click()
    second.get_by_label("An earlier fix").select_option(label="INC-1: Prune old thumbnails")
    second.get_by_label("Outcome").select_option("resolved")
    second.get_by_role("button", name="Record it").click()
    second.get_by_role("button", name="End it").click()
    second.get_by_role("button", name="End", exact=True).click()
    expect(second.get_by_text("Ended the incident")).to_be_visible()

    live.settle()
    second.reload()
    expect(second.get_by_role("link", name="INC-1 Media volume full")).to_be_visible()
    assert_accessible(second)
    second.goto(f"{home}/patterns/")
    expect(second.get_by_text("Worked twice: Prune old thumbnails.")).to_be_visible()


def test_a_lead_traces_a_miss_and_restores_a_revision(live, live_project, open_page):
    api, session = live_project.api, {"X-Session-Id": "agent-run-1"}
    added = api.post("/add", json={"text": "Retry after 30 seconds"}, headers=session)
    fact = added.json()["results"][0]["id"]
    api.post("/search", json={"query": "retry after"}, headers=session).raise_for_status()
    api.put("/update", json={"memory_id": fact, "text": "Retry after 90 seconds"})

    page = open_page(live.new_member(live_project, "lead"))
    page.goto(f"/p/{live_project.slug}/trace/sessions/")
    page.get_by_role("link", name="agent-run-1").click()
    expect(page.get_by_text("Retry after 30 seconds")).to_have_count(2)
    assert_accessible(page)
    page.get_by_role("link", name="Why did it miss?").click()
    page.get_by_label("The fact that it should have known").fill("Retry after 90 seconds")
    page.get_by_role("button", name="Find out").click()
    expect(page.get_by_role("heading", name="Written wrong")).to_be_visible()
    page.get_by_role("link", name="The fact's history").click()
    expect(page.locator("ins")).to_have_text("90")
    page.get_by_role("button", name="Restore revision 1").click()
    expect(page.get_by_text("Back to revision 1.")).to_be_visible()
    assert api.get(f"/api/v1/memories/{fact}/").json()["memory"] == "Retry after 30 seconds"
