from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from accounts.models import AccountLink
from tests.callers import Caller
from tests.live import PASSWORD

NEWCOMER = {"name": "Noor", "password": PASSWORD}


def member_path(admin, person):
    members = admin.get("/api/v1/members/")["results"]
    return next(f"/api/v1/members/{m['id']}/" for m in members if m["email"] == person.user.email)


def invite(admin, email, role="engineer"):
    return urlsplit(admin.post("/api/v1/invitations/", {"email": email, "role": role})["url"]).path


def test_an_invitation_makes_an_account_once(admin, client):
    path = invite(admin, "Noor@example.com", "lead")

    assert client.post(path, NEWCOMER | {"email": "boss@example.com"}).url == "/p/shop/"

    roles = {each["email"]: each["role"] for each in admin.get("/api/v1/members/")["results"]}
    assert roles == {admin.user.email: "admin", "noor@example.com": "lead"}
    assert client.get("/p/shop/settings/members/").status_code == 200
    assert Client().get(path).status_code == 404


def test_an_invitation_never_opens_an_existing_account(admin, outsider, client):
    path = invite(admin, outsider.user.email)

    assert client.post(path, NEWCOMER).url.startswith("/accounts/login/")
    assert not User.objects.get(pk=outsider.user.pk).check_password(PASSWORD)
    assert admin.browser.post(path).status_code == 403
    assert outsider.browser.post(path).url == "/p/shop/"


@pytest.mark.parametrize("end", ["withdrawn", "expired", "inviter demoted"])
def test_an_invitation_ends(admin, client, end):
    path = invite(admin, "noor@example.com")
    assert client.get(path).status_code == 200
    if end == "withdrawn":
        [invitation] = admin.get("/api/v1/invitations/")["results"]
        admin.delete(f"/api/v1/invitations/{invitation['id']}/")
    elif end == "expired":
        AccountLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    else:
        admin.user.memberships.update(role="lead")
    assert client.post(path, NEWCOMER).status_code == 404


@pytest.mark.parametrize("end", ["removed", "demoted", "deactivated"])
def test_an_invitation_goes_with_its_makers_rights(project, admin, client, end):
    leaver = Caller.person(project, "admin")
    dead, alive = invite(leaver, "noor@example.com"), invite(admin, "kim@example.com")
    invite(Caller.agent(project, "admin"), "lee@example.com")
    if end == "removed":
        admin.delete(member_path(admin, leaver))
    elif end == "demoted":
        admin.patch(member_path(admin, leaver), {"role": "lead"})
        admin.patch(member_path(admin, leaver), {"role": "admin"})
    else:
        User.objects.filter(pk=leaver.user.pk).update(is_active=False)

    listed = [each["email"] for each in admin.get("/api/v1/invitations/")["results"]]
    assert listed == ["kim@example.com", "lee@example.com"]
    assert "noor@" not in admin.browser.get("/p/shop/settings/members/").text
    assert (client.get(dead).status_code, client.get(alive).status_code) == (404, 200)


def test_a_reset_link_gives_no_way_into_another_project(admin, lead, outsider, client):
    route = member_path(admin, lead) + "reset-link/"
    made_earlier = urlsplit(admin.post(route)["url"]).path
    lead.user.memberships.create(project=outsider.project, role="viewer")

    assert "beyond this project" in admin.post(route, status=403)["detail"]
    assert client.post(made_earlier, {"password": PASSWORD}).status_code == 403

    admin.user.memberships.create(project=outsider.project, role="admin")
    admin.post(route, status=403)  # A key still reaches one project only.
    page = admin.browser.post(route.replace("/api/v1/", "/p/shop/settings/"))
    assert client.post(urlsplit(page.context["link"].url).path, {"password": PASSWORD}).url
    assert User.objects.get(pk=lead.user.pk).check_password(PASSWORD)


def test_no_admin_resets_the_servers_owner(admin, lead):
    User.objects.filter(pk=lead.user.pk).update(is_superuser=True)
    admin.post(member_path(admin, lead) + "reset-link/", status=403)


def test_the_last_admin_stays(admin, lead):
    admin.patch(member_path(admin, admin), {"role": "viewer"}, status=409)
    admin.delete(member_path(admin, admin), status=409)

    admin.patch(member_path(admin, lead), {"role": "admin"})
    assert admin.patch(member_path(admin, admin), {"role": "viewer"})["role"] == "viewer"


def test_a_removed_members_keys_stay_dead_when_they_return(admin, lead):
    admin.delete(member_path(admin, lead))
    assert lead.browser.get("/p/shop/settings/").status_code == 404
    lead.browser.post(invite(admin, lead.user.email))
    lead.get("/api/v1/project/", status=401)


def test_members_are_managed_by_their_own_admins(project, admin, outsider):
    path = member_path(admin, Caller.person(project, "viewer"))
    outsider.patch(path, {"role": "admin"}, status=404)
    Caller.person(project, "lead").patch(path, {"role": "admin"}, status=403)
