import csv
import io
from urllib.parse import urlsplit

import pytest
from django.db import IntegrityError, transaction
from django.test import Client

from accounts.log.operator import write_log
from accounts.models import AdminLogEntry, ApiKey
from accounts.provision import create_key, ensure_project
from accounts.setup import reset_path
from foundation.errors import NotFound
from precedent.deletion.command import delete_by_slug
from tests.accounts.signing_in import code, logged, turn_two_factor_on, with_password
from tests.callers import Caller
from tests.databases import everything_stored
from tests.live import PASSWORD


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_an_accounts_story(admin, lead):
    browser = with_password(lead.user)
    secret, _ = turn_two_factor_on(browser)
    new = {"password1": "another invented phrase", "password2": "another invented phrase"}
    for old in ("a guess", PASSWORD):
        browser.post("/accounts/password/", {"oldpassword": old, **new})
    browser.post("/accounts/logout/")
    browser.post("/accounts/login/", {"login": lead.user.email, "password": PASSWORD})
    browser.post("/accounts/login/", {"login": "mistyped@example.com", "password": PASSWORD})
    browser.post("/accounts/login/", {"login": lead.user.email, "password": new["password1"]})
    for steps in (100, 1):
        browser.post("/accounts/two-factor/authenticate/", {"code": code(secret, steps)})
    Client().post(reset_path(lead.user.email), {"password": PASSWORD})

    assert logged(admin, person=lead.user.email) == [
        ("signed in", "With a password"),
        ("two-factor turned on", ""),
        ("sign-in failed", "Wrong password, when changing it"),
        ("password changed", ""),
        ("signed out", ""),
        ("sign-in failed", "Wrong password"),
        ("sign-in failed", "Wrong two-factor code"),
        ("signed in", "With a password and a two-factor code"),
        ("reset link made", f"For {lead.user.email}"),
        ("two-factor turned off", "By the operator's reset link"),
        ("password reset", "By a link from the operator"),
    ]
    assert not everything_stored("mistyped", ["accounts_adminlogentry"])


def test_a_members_story(admin):
    link = admin.post("/api/v1/invitations/", {"email": "ana@example.com"})["url"]
    (ana := Client()).post(urlsplit(link).path, {"name": "Ana", "password": PASSWORD})
    ana.post("/p/shop/settings/keys/", {"name": "laptop", "personal": "true"})
    member = "/api/v1/members/{}/".format(admin.get("/api/v1/members/")["results"][1]["id"])
    admin.patch(member, {"role": "lead"})
    admin.delete(member)

    key = f"“laptop” ({ApiKey.objects.get(name='laptop').prefix}…) for ana@example.com"
    assert logged(admin, person="ana@") == [
        ("invitation made", "For ana@example.com, as engineer"),
        ("member added", "ana@example.com, as engineer, by invitation"),
        ("signed in", "With a new account"),
        ("key created", f"{key}, with the write scope"),
        ("role changed", "ana@example.com, from engineer to lead"),
        ("member removed", "ana@example.com, who was lead"),
        ("key revoked", f"{key}, with the write scope"),
    ]


def test_settings_have_their_old_and_new_values_and_refusals_leave_nothing(admin):
    change = {"name": "Store", "shares_patterns": True, "masks": ["phone_number"]}
    admin.patch("/api/v1/project/", change | {"deletion_cap": 0})
    admin.patch("/api/v1/project/", change)
    ensure_project("Zenith", "far")
    admin.patch("/api/v1/project/", {"name": "Shop", "organisation_name": "Zenith"}, status=409)

    assert logged(admin)[1:] == [
        (
            "project changed",
            "name from “shop” to “Store”; shares patterns from off to on; "
            "masks from none to “phone number”",
        )
    ]


def test_an_act_fails_with_its_entry(admin, monkeypatch):
    monkeypatch.setattr("accounts.log.entries._client_address", lambda: "no address")
    admin.client.raise_request_exception = False
    admin.client.post("/api/v1/keys/", {"name": "robot"}, "application/json")
    assert not ApiKey.objects.filter(name="robot").exists()


def test_each_project_sees_its_own_and_its_organisations(admin):
    admin.patch("/api/v1/project/", {"organisation_name": "Acme Ltd"})
    sibling = Caller.person(ensure_project("Acme Ltd", "other"), "admin")
    stranger = Caller.person(ensure_project("Zenith", "far"), "admin")
    with_password(admin.user)
    admin.post("/api/v1/keys/", {"name": "robot"})
    admin.user.memberships.create(project=stranger.project, role="viewer")

    assert logged(sibling) == [
        ("organisation changed", "name from “Acme” to “Acme Ltd”"),
        ("project created", "“other”, in “Acme Ltd”"),
    ]
    assert logged(stranger) == [("project created", "“far”, in “Zenith”")]


@pytest.mark.parametrize(
    "change", [lambda rows: rows.update(detail=""), lambda rows: rows.delete()]
)
def test_the_database_refuses_to_change_an_entry(project, change):
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        change(AdminLogEntry.objects.all())
    assert AdminLogEntry.objects.get().detail


def test_entries_outlive_their_user_key_and_project(admin, outsider, tmp_path):
    admin.post("/api/v1/keys/", {"name": "robot"})
    admin.user.delete()
    delete_by_slug("shop", "shop", tmp_path / "shop.jsonl")
    successor = Caller(None, create_key("Acme", "shop", "admin"))

    write_log("shop", printed := io.BytesIO())

    assert [(row["Event"], row["Channel"]) for row in rows_of(printed.getvalue())][:1:-1][1:] == [
        ("key created", "api"),
        ("exported", "command"),
        ("project deleted", "command"),
    ]
    assert admin.user.email.encode() in printed.getvalue()
    assert [event for event, _ in logged(successor)] == ["project created", "key created"]
    with pytest.raises(NotFound):
        write_log("shpo", printed)


def test_filters_paging_and_csv(admin):
    robot = Caller(
        None, admin.post("/api/v1/keys/", {"name": "=1+1\x1b[2J", "scope": "admin"})["token"]
    )
    robot.post("/api/v1/invitations/", {"email": "ana@example.com"})
    newest, made, _ = admin.get("/api/v1/admin-log/")["results"]

    assert len(logged(admin, event="key created,invitation made")) == 2
    assert len(logged(admin, after=made["at"], before=newest["at"])) == 1
    assert admin.get("/api/v1/admin-log/", limit=1, offset=1)["results"] == [made]
    assert admin.get("/api/v1/admin-log/", event="exploded", status=400)["field"] == "event.0"
    browser, only = admin.browser, {"event": "invitation made"}
    page = browser.get("/p/shop/settings/log/", only).text
    assert "For ana@example.com" in page and "in “Acme”" not in page
    assert "not a date" in browser.get("/p/shop/settings/log/", {"after": "soon"}).text
    for client, path in (
        (browser, "/p/shop/settings/log.csv"),
        (admin.client, "/api/v1/admin-log.csv"),
    ):
        [row] = rows_of(b"".join(client.get(path, only)))
        assert row["Who"] == "'=1+1 [2J"
