"""Whatever takes an admin, and every export, leaves an entry that quotes nothing it should not."""

import pytest

from accounts.actor import Right
from accounts.models import AdminLogEntry, Organisation
from tests.guards.routes import API, PAGES
from tests.guards.world import CANARY, text_of

UNLOGGED = {
    "POST /api/v1/alert-sources/<uuid:source_id>/mapping/preview/",  # It only reads.
    # These change no setting, and send only where an entry says that things go.
    "POST /api/v1/destinations/<uuid:destination_id>/test/",
    "POST /api/v1/deliveries/<uuid:delivery_id>/retry/",
    "POST /api/v1/status/retry/",
}
# The world's own bodies for these change nothing.
CHANGES = {
    "ProjectChange": {"name": "renamed"},
    "SourceEdit": {"name": "renamed"},
    "DestinationEdit": {"name": "renamed"},
}
ADMINS = [route for route in API if route.right == Right.ADMIN and route.method != "GET"]


def entries_left_by(send):
    before = list(AdminLogEntry.objects.values_list("pk", flat=True))
    response = send()
    return response, AdminLogEntry.objects.exclude(pk__in=before)


@pytest.mark.parametrize("route", [each for each in ADMINS if str(each) not in UNLOGGED], ids=str)
def test_an_admins_route_leaves_an_entry(world, route):
    model = getattr(route.endpoint.model("body"), "__name__", "")
    world.prepare(route)
    if model == "RequirementsChange":
        world.admin.user.socialaccount_set.create(provider="sso", uid="1")
        Organisation.objects.update(requires=["single_sign_on"])

    response, entries = entries_left_by(lambda: world.send(world.admin, route, CHANGES.get(model)))

    assert response.status_code < 300, text_of(response)
    assert {(each.actor_email, each.channel, each.address) for each in entries} == {
        (world.admin.user.email, "api", "127.0.0.1")
    }
    told = " ".join(each.detail for each in entries)
    assert CANARY not in told.replace(f"#{CANARY}", "")  # a Slack channel's name
    shown_once = [response.json().get(name) for name in ("token", "secret", "url")]
    for secret in (*shown_once, *world.slack_tokens.values(), world.destination["address"]):
        assert not secret or secret not in told
    assert "REDACTED" not in told


def test_every_route_named_here_exists():
    assert set(map(str, ADMINS)) >= UNLOGGED


def test_every_download_is_logged(world):
    files = [route for route in API if route.endpoint.media_type != "application/json"]
    pages = [route for route in PAGES if any(word in route.pattern for word in (".", "markdown"))]
    browser = world.browsers[world.admin]
    sends = [lambda route=route: world.send(world.admin, route) for route in files]
    sends += [lambda route=route: browser.get(world.path(route)) for route in pages]
    assert len(sends) >= 14
    for send in sends:
        response, entries = entries_left_by(send)
        assert text_of(response) and response.streaming
        assert [each.event for each in entries if CANARY not in each.detail] == ["exported"]
