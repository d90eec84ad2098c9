"""Browser tabs on the live server. A console error or a policy violation fails the test."""

import pytest

from tests.browsing import SIZES, chromium, sign_in, watch_for_errors
from tests.live import PASSWORD


@pytest.fixture(scope="module")
def browser():
    # Not for the session: while Playwright's event loop runs, Django's ORM refuses to.
    with chromium() as running:
        yield running


@pytest.fixture
def open_page(browser, live):
    """`open_page(email)` is a signed-in tab whose `goto` takes paths; without one, a stranger's."""
    contexts, errors = [], []

    def open_page(email=None, size="wide", **options):
        context = browser.new_context(base_url=live.url, viewport=SIZES[size], **options)
        contexts.append(context)
        context.on("page", lambda page: watch_for_errors(page, errors))
        context.set_default_timeout(60_000)
        page = context.new_page()
        if email:
            sign_in(page, email, PASSWORD)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
