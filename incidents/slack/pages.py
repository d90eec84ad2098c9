"""Settings → Slack."""

import json
import re
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.edits import edited_choices
from foundation.errors import Problem
from foundation.lookup import find
from foundation.pages import saved
from foundation.schema import parse_form
from incidents.models import Notice
from incidents.slack import actions
from incidents.slack.manifest import manifest_for
from incidents.slack.queries import app_of, channels_of
from incidents.slack.replies import present_app, present_channel
from incidents.slack.schemas import Mode, NewSlackChannel, SlackChannelEdit, SlackTokens

_LABELS = {
    "bot_token": "bot token",
    "app_token": "app-level token",
    "signing_secret": "signing secret",
    "user_token": "user token",
}


def _done(request: HttpRequest, actor: Actor, text: str) -> HttpResponse:
    return saved(request, text, page_url(actor, "slack"))


@project_page(Right.ADMIN)
@never_cache
def slack_settings(request: HttpRequest, actor: Actor) -> HttpResponse:
    app = present_app(actor, app_of(actor)).app
    usual = app.mode if app else Mode.HTTP if settings.USES_TLS else Mode.SOCKET
    mode = next((each for each in Mode if each == request.GET.get("mode")), usual)
    context: dict[str, Any] = {
        "app": app,
        "mode": mode,
        "manifest": json.dumps(manifest_for(actor.project.organisation, mode), indent=2),
        "has_tls": settings.USES_TLS,
        "channels": [present_channel(channel) for channel in channels_of(actor)],
        "notices": Notice.choices,
    }
    return render(request, "slack/settings.html", context)


@project_page(Right.ADMIN)
@require_POST
def set_tokens(request: HttpRequest, actor: Actor) -> HttpResponse:
    try:
        app = actions.set_tokens(actor, parse_form(SlackTokens, request.POST))
    except Problem as problem:
        problem.detail = re.sub("|".join(_LABELS), lambda name: _LABELS[name[0]], problem.detail)
        raise
    return _done(request, actor, f"The tokens for {app.team_name} were saved.")


@project_page(Right.ADMIN)
@require_POST
def disconnect(request: HttpRequest, actor: Actor) -> HttpResponse:
    stays = actions.disconnect(actor)
    rest = "Other projects still use the app." if stays else "The tokens were deleted."
    return _done(request, actor, f"This project no longer shows in Slack. {rest}")


@project_page(Right.ADMIN)
@require_POST
def map_channel(request: HttpRequest, actor: Actor) -> HttpResponse:
    channel = actions.map_channel(actor, parse_form(NewSlackChannel, request.POST))
    return _done(request, actor, f"{channel.destination.name} was added.")


@project_page(Right.ADMIN)
@require_POST
def choose_notices(request: HttpRequest, actor: Actor, channel_id: UUID) -> HttpResponse:
    stored = find(channels_of(actor), channel_id, "channel").destination.notices
    chosen = edited_choices(request.POST, "notices", stored)
    edit = parse_form(SlackChannelEdit, request.POST, notices=chosen)
    actions.edit_channel(actor, channel_id, edit)
    return _done(request, actor, "Saved.")


@project_page(Right.ADMIN)
@require_POST
def allow_outsiders(request: HttpRequest, actor: Actor, channel_id: UUID) -> HttpResponse:
    channel = actions.edit_channel(actor, channel_id, parse_form(SlackChannelEdit, request.POST))
    now = "may show this project" if channel.allows_outsiders else "shows nothing"
    return _done(request, actor, f"{channel.destination.name} {now} while outsiders are in it.")


@project_page(Right.ADMIN)
@require_POST
def unmap_channel(request: HttpRequest, actor: Actor, channel_id: UUID) -> HttpResponse:
    return _done(request, actor, f"{actions.unmap_channel(actor, channel_id).name} was removed.")


_CHANNEL = "settings/slack/channels/<uuid:channel_id>"
urlpatterns = [
    path("settings/slack/", slack_settings, name="slack"),
    path("settings/slack/tokens/", set_tokens, name="slack-tokens"),
    path("settings/slack/disconnect/", disconnect, name="slack-disconnect"),
    path("settings/slack/channels/", map_channel, name="slack-channel-map"),
    path(f"{_CHANNEL}/notices/", choose_notices, name="slack-channel-notices"),
    path(f"{_CHANNEL}/outsiders/", allow_outsiders, name="slack-channel-outsiders"),
    path(f"{_CHANNEL}/delete/", unmap_channel, name="slack-channel-unmap"),
]
