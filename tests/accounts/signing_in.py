"""The real ways to sign in, for tests that care how a session began."""

import re
import time

import httpx
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.test import Client

from tests.live import PASSWORD

ACTIVATE = "/accounts/two-factor/totp/activate/"


def through_provider(client, **query):
    leaving = client.post("/accounts/oidc/sso/login/", query_params=query)
    return client.get(httpx.get(leaving.url, trust_env=False).headers["Location"])


def with_password(user):
    if not user.has_usable_password():
        user.set_password(PASSWORD)
        user.save()
    client = Client()
    client.post("/accounts/login/", {"login": user.email, "password": PASSWORD})
    return client


def confirm_password(client):
    client.post("/accounts/confirm/", {"password": PASSWORD})


def code(secret, steps_ahead=0):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps_ahead))


def turn_two_factor_on(client, address=ACTIVATE):
    """The phone's secret, and the page that follows."""
    confirm_password(client)
    secret = re.search(r'value="([A-Z2-7]{32})"', client.get(address).text)[1]
    return secret, client.post(ACTIVATE, {"code": code(secret)}, follow=True)


def logged(admin, **filters):
    """Oldest first."""
    entries = admin.get("/api/v1/admin-log/", limit=1000, **filters)["results"]
    return [(entry["event"], entry["detail"]) for entry in reversed(entries)]
