from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from accounts.models import AccountLink, Organisation
from accounts.provision import ensure_project
from accounts.signin.rescue import rescue_path
from tests.accounts.signing_in import (
    code,
    confirm_password,
    logged,
    through_provider,
    turn_two_factor_on,
    with_password,
)
from tests.callers import Caller

API, FORM = "/api/v1/sign-in-requirements/", "/p/shop/settings/sign-in/require/"
PAGE = "/p/shop/facts/?kind=fix&state=current"
TURN_OFF = "/accounts/two-factor/totp/deactivate/"


def require(*proofs):
    Organisation.objects.filter(slug="acme").update(requires=list(proofs))


def main_link(page):
    return BeautifulSoup(page.content, "lxml").select_one("a.primary")["href"]


def follow_provider_button(client, page):
    action = BeautifulSoup(page.content, "lxml").select_one("form[action*=oidc]")["action"]
    return through_provider(client, **dict(parse_qsl(urlsplit(action).query))).url


def test_an_open_session_is_led_through_setting_two_factor_up_and_back(admin, lead, api):
    theirs, own = with_password(lead.user), with_password(admin.user)
    assert "lock you out" in own.post(FORM, {"requires": "two_factor"}).text
    turn_two_factor_on(own)
    assert "1 member has yet" in own.post(FORM, {"requires": "two_factor"}, follow=True).text
    assert admin.get(API)["not_ready_here"] == [lead.user.email]

    stopped = theirs.get(PAGE)
    assert stopped.status_code == 403
    assert "Typed at length" in theirs.post("/p/shop/facts/new/", {"text": "Typed at length"}).text
    assert theirs.post("/p/shop/settings/keys/", {"name": "x", "personal": 1}).status_code == 403
    assert lead.get("/list", status=403)["code"] == "sign_in_requirement"
    assert api.get("/list")["count"] == 0

    _, recovery_codes = turn_two_factor_on(theirs, main_link(stopped))

    assert main_link(recovery_codes) == PAGE
    assert theirs.get(PAGE).status_code == 200 and lead.get("/list")
    assert logged(admin, event="organisation changed") == [
        ("organisation changed", "requires from none to “two factor”")
    ]


def test_a_session_that_never_gave_a_code_must_and_cannot_get_round_it(admin):
    earlier = with_password(admin.user)
    secret, _ = turn_two_factor_on(with_password(admin.user))
    assert "Sign in again" in earlier.post(FORM, {"requires": "two_factor"}).text
    admin.put(API, {"requires": ["two_factor"]})

    confirm_password(earlier)
    for path in ("", "download/", "generate/"):
        assert "reauthenticate" in earlier.get(f"/accounts/two-factor/recovery-codes/{path}").url
    assert "reauthenticate" in earlier.post(TURN_OFF).url

    assert earlier.post(main_link(earlier.get(PAGE)), {"code": code(secret, 1)}).url == PAGE
    assert earlier.get(PAGE).status_code == 200


def test_turning_two_factor_off_closes_pages_and_keys_and_a_new_phone_opens_only_its_own(lead):
    thief = with_password(lead.user)
    owner = with_password(lead.user)
    secret, _ = turn_two_factor_on(thief)
    require("two_factor")
    owner.post("/accounts/two-factor/reauthenticate/", {"code": code(secret, 1)})

    owner.post(TURN_OFF)
    assert owner.get(PAGE).status_code == 403 and lead.get("/list", status=403)

    turn_two_factor_on(owner)
    assert (owner.get(PAGE).status_code, thief.get(PAGE).status_code) == (200, 403)


def test_a_password_session_is_led_through_the_provider_and_back(provider, lead):
    browser = with_password(lead.user)
    require("single_sign_on")

    assert follow_provider_button(browser, browser.get(PAGE)) == PAGE
    connected = browser.get(PAGE)
    assert connected.status_code == 403 and lead.get("/list")
    assert follow_provider_button(browser, connected) == PAGE

    assert browser.get(PAGE).status_code == 200
    by_password = with_password(lead.user)
    assert by_password.get(PAGE).status_code == 403
    provider.claims = {"sub": "666", "email": "eve@example.com"}
    assert through_provider(by_password, process="connect").status_code == 409


def test_someone_with_no_password_can_meet_both(provider, admin, client):
    link = admin.post("/api/v1/invitations/", {"email": "noor@example.com"})["url"]
    require("two_factor", "single_sign_on")
    through_provider(client)
    client.post(urlsplit(link).path)

    _, recovery_codes = turn_two_factor_on(client, main_link(client.get(PAGE)))

    assert client.get(main_link(recovery_codes)).status_code == 200


def test_what_cannot_be_required(admin):
    agent = Caller.agent(admin.project, "admin")
    assert "no provider" in admin.put(API, {"requires": ["single_sign_on"]}, status=409)["detail"]
    assert "lock you out" in admin.put(API, {"requires": ["two_factor"]}, status=409)["detail"]
    assert "No admin" in agent.put(API, {"requires": ["two_factor"]}, status=409)["detail"]
    assert admin.put(API, {"requires": ["luck"]}, status=400)["field"] == "requires.0"
    turn_two_factor_on(browser := with_password(admin.user))
    ensure_project("Acme", "other")
    assert browser.post(FORM, {"requires": "two_factor"}).status_code == 403
    assert admin.get(API)["requires"] == []


def test_another_organisation_stays_open_and_is_no_way_in(admin, lead):
    admin.file("Tuesday trouble", symptoms="Ledger writes hang")
    far = ensure_project("Zenith", "far")
    admin.user.memberships.create(project=far, role="admin")
    colleague = lead.user.memberships.create(project=far, role="viewer")
    browser = with_password(admin.user)
    search = {"q": "Ledger writes hang", "scope": "all"}
    assert "Tuesday trouble" in browser.get("/p/far/", search).text

    require("two_factor")

    found = browser.get("/p/far/", search)
    assert found.status_code == 200 and "Tuesday trouble" not in found.text
    assert 'href="/p/far/"' in browser.get(PAGE).text
    assert browser.post("/projects/new/", {"name": "x", "organisation": "Acme"}).status_code == 403
    assert browser.post(f"/p/far/settings/members/{colleague.pk}/reset-link/").status_code == 403


def test_the_owner_gets_back_in_once_and_for_an_hour(admin, client):
    owner = User.objects.create_superuser("ada@example.com", "ada@example.com")
    turn_two_factor_on(with_password(owner))
    require("two_factor", "single_sign_on")
    expired = rescue_path()
    AccountLink.objects.update(expires_at=timezone.now())
    assert client.post(expired).status_code == 404
    path = rescue_path()
    assert "ada@example.com" in client.get(path).text and client.get(PAGE).status_code == 302

    client.post(path)

    assert client.get(PAGE).status_code == 200 and Client().post(path).status_code == 404
    assert client.session.get_expiry_date() <= timezone.now() + timedelta(hours=1)
    client.post(TURN_OFF)
    client.post(FORM, {"was.requires": "two_factor, single_sign_on"})
    assert not owner.authenticator_set.exists()
    events = [event for event, _ in logged(admin)]
    assert events[-3:] == ["rescue link made", "rescue link used", "organisation changed"]
