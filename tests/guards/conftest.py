import socket

import pytest
from django.test import override_settings

from tests.guards.routes import rolled_back
from tests.guards.world import World
from tests.incidents.slack.stand_in import stand_in


@pytest.fixture(scope="module")
def built_world(django_db_setup, django_db_blocker):
    loopback = override_settings(PRIVATE_DESTINATIONS=["127.0.0.1/32"])
    slack = override_settings(SLACK_API_URL=stand_in().api_url)
    with django_db_blocker.unblock(), loopback, slack, rolled_back():
        yield World()


@pytest.fixture
def world(built_world, db, monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        """These tests make addresses up, and must never look one up."""
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    return built_world
