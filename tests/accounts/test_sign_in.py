import re
import time

import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from accounts.provision import ensure_project
from accounts.setup import reset_path, setup_path
from tests.live import PASSWORD

FIRST = {"name": "Ada", "email": "Ada@Example.com", "password": PASSWORD}


@pytest.fixture
def ada(project):
    return User.objects.create_user("ada@example.com", "ada@example.com", PASSWORD)


def sign_in(client, password=PASSWORD, **extra):
    return client.post(
        "/accounts/login/", {"login": "ADA@example.com", "password": password}, **extra
    )


def is_signed_in(client):
    return client.get("/accounts/").status_code == 200


def test_the_set_up_link_makes_an_owner_once(db, client):
    path = setup_path()
    assert client.get("/accounts/setup/guess/").status_code == 404

    client.post(path, FIRST | {"organisation": "Acme", "project": "Shop"})

    assert client.get("/").url == "/p/shop/"
    assert User.objects.get(email="ada@example.com").is_superuser
    assert setup_path() is None
    assert Client().post(path, FIRST | {"email": "eve@example.com"}).status_code == 404


def test_the_first_account_lands_in_the_demo(project, client):
    ensure_project("Zenith", "demo")
    client.post(setup_path(), FIRST)
    assert client.get("/").url == "/p/demo/"


def test_a_weak_password_is_refused_and_the_link_survives(project, client):
    response = client.post(setup_path(), FIRST | {"password": "password123"})
    assert response.status_code == 400
    assert "too common" in response.text and "Ada@Example.com" in response.text
    assert "password123" not in response.text
    assert setup_path()


def test_there_is_no_sign_up_and_no_reset_by_mail(db, client):
    assert client.get("/accounts/signup/").status_code == 404
    assert client.get("/accounts/password/reset/").status_code == 404


def test_guessing_locks_the_account_whatever_the_address_or_host(ada, client):
    for number in range(5):
        host = {"Host": f"localhost:{8000 + number}"}
        sign_in(Client(), "wrong", REMOTE_ADDR=f"192.0.2.{number}", headers=host)

    assert "Too many failed" in sign_in(client).text
    assert not is_signed_in(client)

    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM accounts_throttle")
    sign_in(client)
    assert is_signed_in(client)


def test_the_operators_reset_link_works_once_and_ends_sessions(ada, client):
    sign_in(client)
    path = reset_path("ada@example.com")

    assert Client().post(path, {"password": "another invented phrase"}).status_code == 302

    assert not is_signed_in(client)
    assert Client().post(path, {"password": "a third invented phrase"}).status_code == 404
    sign_in(client, "another invented phrase")
    assert is_signed_in(client)


def test_a_password_reset_lifts_the_lock(ada, client):
    for _ in range(10):
        sign_in(client, "wrong")
    assert "Too many failed" in sign_in(client).text

    client.post(reset_path(ada.email), {"password": "another invented phrase"})

    sign_in(client, "another invented phrase")
    assert is_signed_in(client)


def test_a_second_factor_is_asked_for_until_the_operator_resets_it(ada, client):
    def code(steps_ahead=0):
        return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps_ahead))

    sign_in(client)
    client.post("/accounts/confirm/", {"password": PASSWORD})
    form = client.get("/accounts/two-factor/totp/activate/").text
    secret = re.search(r'value="([A-Z2-7]{32})"', form)[1]
    client.post("/accounts/two-factor/totp/activate/", {"code": code()})

    phone = Client()
    challenge = sign_in(phone).url
    phone.post(challenge, {"code": code(100)})
    assert not is_signed_in(phone)
    phone.post(challenge, {"code": code(1)})
    assert is_signed_in(phone)

    Client().post(reset_path(ada.email), {"password": PASSWORD})
    sign_in(client := Client())
    assert is_signed_in(client)


def test_pages_carry_a_strict_policy(db, client):
    policy = client.get("/accounts/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy
