from threading import Thread
from urllib.parse import urlsplit

import httpx
import pytest
from django.contrib.auth.models import User
from django.test import Client

from tests.accounts.oidc_provider import Provider
from tests.live import PASSWORD


@pytest.fixture
def provider(db, settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Provider() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        app = settings.OIDC_PROVIDER | {"client_id": server.client_id, "secret": server.secret}
        app["settings"] = app["settings"] | {"server_url": server.issuer}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        server.claims = {"sub": "42", "email": "Noor@example.com", "name": "Noor Khan"}
        yield server
        server.shutdown()


def through_provider(client, **query):
    leaving = client.post("/accounts/oidc/sso/login/", query_params=query)
    return client.get(httpx.get(leaving.url, trust_env=False).headers["Location"])


def signed_in_as(client):
    page = client.get("/accounts/")
    return page.context["user"].email if page.status_code == 200 else None


def test_it_is_off_until_configured(db, client):
    assert "single sign-on" not in client.get("/accounts/login/").text
    assert client.post("/accounts/oidc/sso/login/").status_code == 404


def test_a_newcomer_gets_an_account_and_needs_an_invitation(provider, admin, client):
    assert "Continue with single sign-on" in client.get("/accounts/login/").text

    through_provider(client)

    assert signed_in_as(client) == "noor@example.com"
    assert client.get("/p/shop/settings/").status_code == 404
    link = admin.post("/api/v1/invitations/", {"email": "noor@example.com"})["url"]
    client.post(urlsplit(link).path)
    assert "Noor Khan" in client.get("/p/shop/settings/").text


def test_an_existing_account_is_joined_only_by_its_owner(provider, client):
    user = User.objects.create_user("noor@example.com", "noor@example.com", PASSWORD)
    assert through_provider(client).status_code == 409
    assert signed_in_as(client) is None

    client.force_login(user)
    through_provider(client, process="connect")

    through_provider(elsewhere := Client())
    assert signed_in_as(elsewhere) == user.email


@pytest.mark.parametrize("claim", [{"aud": "another-app"}, {"iss": "http://other"}, {"exp": 1}])
def test_a_token_that_is_not_for_us_signs_nobody_in(provider, client, claim):
    provider.id_token_overrides = claim
    assert through_provider(client).status_code == 401
    assert not User.objects.exists()


def test_a_provider_that_sends_no_address_is_told_apart(provider, client):
    del provider.claims["email"]
    assert "email scope" in through_provider(client).text


def test_a_provider_that_is_down_gets_a_plain_page(provider, client):
    provider.shutdown()
    provider.server_close()
    response = client.post("/accounts/oidc/sso/login/")
    assert response.status_code == 503 and "does not answer" in response.text
