import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import FormOutcome, Membership
from foundation.encryption import unseal
from memory.trace.jobs import forget_old_logs
from tests.callers import Caller

NEW, KEYS = "/p/shop/incidents/new/", "/p/shop/settings/keys/"


@pytest.fixture
def web(admin):
    return admin.browser


def rendered(web, path):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', web.get(path).text)[1]
    return {"csrfmiddlewaretoken": token}


def titles(caller):
    return sorted(each["title"] for each in caller.get("/api/v1/incidents/")["results"])


def secret_on(page):
    return re.search(r'id="shown-once"[^>]* value="([^"]+)"', page.text)[1]


def age(**by):
    FormOutcome.objects.update(sent_at=timezone.now() - timedelta(**by))


@pytest.mark.parametrize("first_reply_arrives", [True, False])
def test_a_repeat_is_told_once_what_the_first_was_told(admin, web, first_reply_arrives):
    form = rendered(web, "/p/shop/facts/new/") | {"text": "No deploys on Friday"}
    first = web.post("/p/shop/facts/new/", form)
    if not first_reply_arrives:
        del web.cookies["messages"]

    again = web.post("/p/shop/facts/new/", form, follow=True)

    assert again.redirect_chain == [(first["Location"], 302)]
    assert again.text.count("Saved.") == 1 and "/undo/" in again.text


def test_two_things_saved_in_the_same_words_each_keep_their_undo(web):
    for text in ("No deploys on Friday", "Backoff is 30 s"):
        web.post("/p/shop/facts/new/", {"text": text})
    assert len(set(re.findall(r'action="([^"]+/undo/)"', web.get("/p/shop/").text))) == 2


def test_htmx_is_sent_to_the_same_place_again(admin, web):
    form = rendered(web, "/p/shop/closeout/") | {"title": "Slow", "go": "file"}
    for _ in range(2):
        reply = web.post("/p/shop/closeout/", form, headers={"HX-Request": "true"})
        assert (reply.status_code, reply["HX-Redirect"]) == (200, "/p/shop/incidents/1/")
    assert titles(admin) == ["Slow"]


def test_another_submission_from_the_same_page_acts(admin, web):
    page = rendered(web, NEW)
    for title in ("Slow", "Slow", "Down"):
        web.post(NEW, page | {"title": title})
    assert titles(admin) == ["Down", "Slow"]

    colleague = Membership.objects.get(user=Caller.person(admin.project, "viewer").user)
    for role in ("lead", "engineer", "lead"):
        web.post(f"/p/shop/settings/members/{colleague.pk}/role/", page | {"role": role})
    colleague.refresh_from_db()
    assert colleague.role == "lead"


def test_the_same_words_act_again_from_a_fresh_page_or_a_script(admin, web):
    for _ in range(2):
        web.post(NEW, rendered(web, NEW) | {"title": "Page"})
        web.post(NEW, {"title": "Header"})
        web.post(NEW, {"title": "Cookie", "csrfmiddlewaretoken": web.cookies["csrftoken"].value})
    assert titles(admin) == sorted(["Page", "Header", "Cookie"] * 2)


def test_a_refused_form_can_be_sent_again_unchanged(admin, web):
    admin.file("Slow")
    form = rendered(web, "/p/shop/incidents/1/") | {"other": "INC-2"}
    assert web.post("/p/shop/incidents/1/links/", form).status_code == 404
    admin.file("Down")
    assert web.post("/p/shop/incidents/1/links/", form).status_code == 302


def test_a_repeat_does_not_claim_what_has_been_undone_since(admin, web):
    path = f"/p/shop/facts/{admin.add('No deploys on Friday')['id']}/"
    page = rendered(web, path)
    web.post(f"{path}delete/", page, follow=True)
    web.post(f"{path}restore/", rendered(web, path), follow=True)

    again = web.post(f"{path}delete/", page, follow=True).text

    assert "You sent this form before" in again and "was deleted" not in again
    assert admin.get("/list")["count"] == 1


def test_a_reload_shows_the_same_secret_for_a_while_and_never_makes_another(admin, web):
    form = rendered(web, KEYS) | {"name": "robot"}
    secret = secret_on(web.post(KEYS, form))

    again = web.post(KEYS, form)
    assert secret_on(again) == secret and "no-store" in again["Cache-Control"]
    [stored] = FormOutcome.objects.values()
    assert secret not in str(stored) and unseal(stored["sealed_reply"]) is None

    age(days=3)
    forget_old_logs()
    late = web.post(KEYS, form)
    assert "You sent this form before" in late.text and secret not in late.text
    assert admin.project.keys.filter(name="robot").count() == 1

    age(days=15)
    forget_old_logs()
    assert not FormOutcome.objects.exists()


def test_a_reply_is_repeated_only_to_the_session_that_had_it(admin, web):
    form = rendered(web, KEYS) | {"name": "robot"}
    secret = secret_on(web.post(KEYS, form))
    assert secret_on(admin.browser.post(KEYS, form)) != secret
    web.logout()
    assert web.post(KEYS, form)["Location"].startswith("/accounts/login/")


@pytest.mark.parametrize(
    ("path", "typed"), [("/p/shop/", {"q": ""}), ("/p/shop/closeout/", {"go": "2"})]
)
def test_a_post_that_only_reads_is_neither_locked_nor_remembered(web, path, typed):
    form = rendered(web, path) | typed
    with CaptureQueriesContext(connection) as queries:
        assert web.post(path, form, headers={"HX-Request": "true"}).status_code == 200
    assert [each for each in queries if re.search("formoutcome|form:", str(each))] == []
