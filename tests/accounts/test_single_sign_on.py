from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client

from tests.accounts.signing_in import through_provider
from tests.live import PASSWORD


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
