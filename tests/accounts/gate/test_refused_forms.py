"""A refusal that a view does not handle leads back to a page, with the reason and the text."""

import re

import pytest

from accounts.models import Membership
from tests.incidents.imports import samples

SITE = "http://testserver"


@pytest.fixture
def web(admin):
    return admin.browser


def shown(response):
    return response.status_code, re.search(r'data-address="([^"]+)"', response.text)[1]


def test_an_empty_retag_leads_back_to_the_filtered_list(admin, web):
    fact = admin.add("No deploys on Friday", "constraint")
    form, listed = {"action": "retag", "memory_ids": fact["id"]}, "/p/shop/facts/?kind=constraint"

    page = web.post("/p/shop/bulk-changes/", form, headers={"Referer": SITE + listed})

    assert shown(page) == (400, listed)
    assert "at least one topic" in page.text and "No deploys on Friday" in page.text


def test_a_column_mapped_twice_leads_back_to_the_preview(admin, web):
    batch = samples.upload(admin, {"a.csv": "Title,Name\nDown,Slow\n"}, preview=True)
    report = f"/p/shop/imports/{batch['id']}/"
    form = {"column-0": "title", "column-1": "title", "service": "mailer"}

    page = web.post(f"{report}files/{batch['files'][0]['id']}/", form)

    assert shown(page) == (400, report)
    assert "data-error-detail" in page.text and "mailer" in page.text


def test_a_blocked_undo_leads_back_to_the_page_with_the_button(admin, web):
    added = admin.post("/add", {"text": "Backoff is 30 s"})
    fact = added["results"][0]["id"]
    admin.put("/update", {"memory_id": fact, "text": "Backoff is 60 s"})
    path = f"/p/shop/facts/{fact}/"

    page = web.post(f"/p/shop/changes/{added['change_id']}/undo/", headers={"Referer": SITE + path})

    assert shown(page) == (409, path) and "data-error-detail" in page.text


def test_an_edit_of_a_fact_just_deleted_shows_the_text_beside_restore(admin, web):
    fact = admin.add("Backoff is 30 s", service="mailer")["id"]
    path = f"/p/shop/facts/{fact}/"
    admin.delete(f"/api/v1/memories/{fact}/")
    form = {"text": "Backoff is <45> s", "was.text": "Backoff is 30 s", "password": "hunter22"}
    form |= {"service": "mailer", "was.service": "mailer"}

    page = web.post(f"{path}edit/", form, headers={"Referer": f"{SITE}{path}edit/"})

    assert shown(page) == (404, path)
    assert page.context["refusal"].typed == [("text", "Backoff is <45> s")]
    assert "Backoff is &lt;45&gt; s" in page.text and "Restore" in page.text
    assert "has been deleted" in page.text and "hunter22" not in page.text


def test_someone_who_has_lost_the_right_keeps_their_text(admin, web):
    admin.file("Slow")
    Membership.objects.filter(user=admin.user).update(role="viewer")

    page = web.post("/p/shop/incidents/1/entries/", {"text": "It was the cache"})

    assert shown(page) == (403, "/p/shop/incidents/1/") and "It was the cache" in page.text


@pytest.mark.parametrize(
    "referrer",
    ["https://elsewhere.example/p/shop/facts/", f"{SITE}/healthz", f"{SITE}/p/other/", "http://["],
)
def test_a_referrer_that_is_no_page_of_theirs_is_passed_over(web, outsider, referrer):
    assert shown(web.post("/p/shop/bulk-changes/", headers={"Referer": referrer})) == (
        400,
        "/p/shop/",
    )


def test_htmx_gets_only_the_reason(web):
    page = web.post("/p/shop/bulk-changes/", headers={"HX-Request": "true"})
    assert page.status_code == 400 and "data-error-detail" in page.text and "<nav" not in page.text
