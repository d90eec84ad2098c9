"""Chromium for the tests and for scripts/screenshots."""

import os
import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

SIZES = {"wide": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 844}}
# Preloading copies the stylesheet into an inline one, which the policy refuses.
_AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False}
# A refused form is a 4xx that the browser logs; replies are judged by their status instead.
_FAILED_REQUEST = ("Failed to load", "Response Status Error", "htmx:afterRequest", "htmx:sendError")
# The shell draws no browser around the page, which is most of the whole one's work.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium():
    """PRECEDENT_CHROMIUM, else the browser on PATH, else Playwright's own."""
    path = os.environ.get("PRECEDENT_CHROMIUM") or next(
        filter(None, map(shutil.which, _NAMES)), None
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


def watch_for_errors(page, errors):
    """Collect script errors, policy violations, missing assets and 5xx replies."""

    def on_console(message):
        if message.type == "error" and not message.text.startswith(_FAILED_REQUEST):
            errors.append(message.text)

    def on_response(response):
        if response.status >= (400 if "/static/" in response.url else 500):
            errors.append(f"{response.status} {response.url}")

    page.on("console", on_console)
    page.on("response", on_response)
    page.on("pageerror", lambda error: errors.append(str(error)))


def sign_in(page, email, password):
    page.goto("/accounts/login/")
    page.get_by_label("E-mail").fill(email)
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in", exact=True).click()


def accessibility_faults(page):
    """What axe-core finds, and a page wider than its window."""
    faults = [
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
        for violation in Axe().run(page, options=_AXE_OPTIONS).response["violations"]
        for node in violation["nodes"]
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("the page scrolls sideways")
    return faults


def assert_accessible(page):
    faults = accessibility_faults(page)
    assert not faults, "\n".join([page.url, *faults])
