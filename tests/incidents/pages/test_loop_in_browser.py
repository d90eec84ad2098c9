"""The whole loop in Chromium, with the real worker and the real model."""

import re

from playwright.sync_api import expect

from tests.browsing import assert_accessible

expect.set_options(timeout=30_000)

NOTES = """Symptoms: Invoice e-mails stopped going out and the outbox kept growing.
Ruled out: the mail provider (its status page is green), DNS (resolves fine).
Root cause: The SMTP relay's certificate had expired.
Fix: Renewed the relay certificate and restarted the mailer (PR #41).
Future warning: TLS handshake errors in the mailer log."""
REWORDED = "customers are not receiving their billing emails, the queue of unsent mail is piling up"


def press(page, name):
    page.get_by_role("button", name=name).click()


def at_step(page, name):
    expect(page.locator("[aria-current=step]")).to_contain_text(name)


def test_a_closeout_comes_back_for_other_words_and_earns_trust(live, live_project, open_page):
    for title in ("Search index lags behind", "Disk full on the build runner"):
        live_project.api.post("/api/v1/incidents/", json={"title": title, "fix": "Restarted it"})
    page = open_page(live.new_member(live_project))

    page.get_by_role("link", name="File a closeout").click()
    page.get_by_label("What happened?").fill("Invoices are not being sent")
    page.get_by_label("Service").fill("mailer")
    assert_accessible(page)
    press(page, "Continue")
    page.get_by_label("Notes").fill(NOTES)
    press(page, "Split into entries")
    expect(page.get_by_label("Evidence for entry 3")).to_have_value("resolves fine")
    page.get_by_label("Entry 4", exact=True).fill("The SMTP relay's certificate expired unnoticed.")
    assert_accessible(page)

    context = page.context
    page.close()
    page = context.new_page()
    page.goto(f"/p/{live_project.slug}/closeout/")
    expect(page.get_by_text("unfinished closeout was restored")).to_be_visible()
    expect(page.get_by_label("Entry 4", exact=True)).to_have_value(re.compile("unnoticed"))
    press(page, "Continue")
    at_step(page, "What it touched")
    page.go_back()
    at_step(page, "What we know")
    expect(page.get_by_label("What happened?")).to_have_value("Invoices are not being sent")
    press(page, "What it touched")
    press(page, "File the closeout")
    expect(page.get_by_text("INC-3 is closed out.")).to_be_visible()
    assert_accessible(page)

    live.settle()
    page.keyboard.type("gr")
    page.get_by_label("Has this happened before?").fill(REWORDED)
    result = page.locator("article.result").first
    expect(result.get_by_role("heading")).to_have_text("Invoices are not being sent")
    expect(result.locator(".lesson").first).to_contain_text("Renewed the relay certificate")
    expect(result).to_contain_text("expired unnoticed")
    assert_accessible(page)
    result.get_by_role("heading").get_by_role("link").click()
    expect(page.get_by_role("heading", name="Timeline")).to_be_visible()
    page.go_back()
    result.get_by_role("button", name="Helpful").click()
    expect(result).to_contain_text("Noted as helpful")

    page.keyboard.press("c")
    expect(page.get_by_label("What happened?")).to_have_value("")
    page.get_by_label("What happened?").fill("Invoice e-mails are stuck in the outbox")
    expect(page.locator("#known")).to_contain_text("Renewed the relay certificate")
    press(page, "What it touched")
    page.get_by_label("Worked again").check()
    assert_accessible(page)
    press(page, "File the closeout")
    expect(page.get_by_text("Worked 2 times")).to_be_visible()


def test_typed_text_survives_a_reload_and_a_stale_edit(live, live_project, open_page):
    api = live_project.api
    fact = api.post("/add", json={"text": "Backoff is 30 s", "kind": "note"}).json()["results"][0]
    page = open_page(live.new_member(live_project), "phone", color_scheme="dark")
    page.goto(f"/p/{live_project.slug}/facts/{fact['id']}/edit/")
    text = page.get_by_label("Fact", exact=True)

    text.fill("Backoff is 45 s")
    api.put("/update", json={"memory_id": fact["id"], "text": "Backoff is 60 s"})
    page.reload()
    expect(text).to_have_value("Backoff is 45 s")
    press(page, "Save")
    expect(page.get_by_text("Someone changed this")).to_be_visible()
    expect(text).to_have_value("Backoff is 45 s")
    assert_accessible(page)

    press(page, "Save")
    expect(page.locator("#wording")).to_have_text("Backoff is 45 s")
    press(page, "Undo")
    expect(page.locator("#wording")).to_have_text("Backoff is 60 s")
    page.get_by_role("link", name="Edit").click()
    expect(text).to_have_value("Backoff is 60 s")


def test_the_shell_works_by_keyboard_and_reports_failures(live, live_project, open_page):
    incident = {"title": "Night outage", "occurred_at": "2025-03-01T18:30:00Z"}
    live_project.api.post("/api/v1/incidents/", json=incident)
    page = open_page(live.new_member(live_project), timezone_id="Asia/Tokyo", locale="en-GB")

    page.context.set_offline(True)
    page.get_by_label("Has this happened before?").fill("outage")
    expect(page.locator("#toasts")).to_contain_text("cannot be reached")
    page.context.set_offline(False)

    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Incidents")
    assert_accessible(page)
    page.keyboard.press("Escape")
    with page.expect_navigation():
        page.keyboard.type("gi")
    assert_accessible(page)
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator(".timeline")).to_contain_text("2 Mar 2025, 03:30")

    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
