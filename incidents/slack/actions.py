"""An admin sets the app up, and maps channels to their project."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import transaction

from accounts.actor import Actor
from accounts.log.entries import in_words, record, record_changes, values_of
from accounts.log.events import Event
from foundation.encryption import seal
from foundation.errors import Conflict, Forbidden, Invalid, NotFound, Unavailable
from foundation.locks import lock_until_commit
from foundation.lookup import find
from incidents.models import Channel, Destination, SlackApp, SlackChannel
from incidents.notifications.destinations import DestinationEdit, edit_destination
from incidents.slack.access import is_shared
from incidents.slack.client import Json, Slack, SlackFailure, failures_named, web_client
from incidents.slack.manifest import SCOPES
from incidents.slack.queries import app_of, channels_of, may_change
from incidents.slack.replies import SlackChannelOut, present_channel
from incidents.slack.schemas import NewSlackChannel, SlackChannelEdit, SlackTokens

_ID_OR_LINK = re.compile(r"(?:https://\S+/)?([CG][A-Z0-9]{6,20})(?:[/?]\S*)?")


def _lock() -> None:
    lock_until_commit("slack apps")


@contextmanager
def _asking_slack(field: str) -> Iterator[None]:
    try:
        with failures_named():
            yield
    except SlackFailure as failure:
        if failure.retry:
            raise Unavailable(f"{failure} Nothing was changed; try again.") from None
        raise Invalid(str(failure), field=field) from None


def set_tokens(actor: Actor, tokens: SlackTokens) -> SlackApp:
    """Slack is asked about each token first, so one that does not work replaces nothing."""
    _changeable_app(actor, tokens)
    bot = _bot_of(tokens.bot_token) if tokens.bot_token else {}
    if tokens.app_token:
        with _asking_slack("app_token"):
            web_client(tokens.app_token).apps_connections_open(app_token=tokens.app_token)
    users_team = None
    if tokens.user_token:
        with _asking_slack("user_token"):
            users_team = web_client(tokens.user_token).auth_test()["team_id"]
    with transaction.atomic():
        _lock()
        SlackApp.objects.filter(projects=None).delete()
        app = _changeable_app(actor, tokens) or SlackApp(organisation=actor.project.organisation)
        if bot:
            _take_bot(app, bot)
        if users_team not in (None, app.team_id):
            raise Invalid("it is for another workspace than the bot token", field="user_token")
        if tokens.app_token or tokens.signing_secret:
            app.sealed_app_token = app.sealed_signing_secret = ""
        for name, value in tokens:
            if value:
                setattr(app, f"sealed_{name}", seal(value))
        app.save()
        app.projects.add(actor.project)
        which = ", ".join(name.replace("_", " ") for name, value in tokens if value)
        detail = f"For “{app.team_name}” ({which or 'none replaced'})"
        record(actor, Event.SLACK_TOKENS_SET, detail, to=app.projects.all())
        return app


def _changeable_app(actor: Actor, tokens: SlackTokens) -> SlackApp | None:
    if app := app_of(actor):
        if not may_change(actor, app):
            raise Forbidden(
                "Other projects use this Slack app. Only someone who is signed in as an admin of "
                "all of them can replace its tokens."
            )
    elif not tokens.bot_token:
        raise Invalid("is needed to set the app up", field="bot_token")
    elif not (tokens.app_token or tokens.signing_secret):
        raise Invalid("Give the app-level token for Socket Mode, or the signing secret for HTTP.")
    return app


def _bot_of(token: str) -> dict[str, Any]:
    with _asking_slack("bot_token"):
        said = web_client(token).auth_test()
    headers = {name.lower(): value for name, value in said.headers.items()}
    granted = re.findall(r"[\w:.]+", headers.get("x-oauth-scopes", ""))
    if granted and (missing := [scope for scope in SCOPES if scope not in granted]):
        lacks = (
            f"the app lacks {', '.join(missing)}; make it from the manifest, and install it again"
        )
        raise Invalid(lacks, field="bot_token")
    if not (said["bot_id"] and said["team_id"]):
        raise Invalid("it is not the token of a bot in one workspace", field="bot_token")
    names = {
        "team_id": "team_id",
        "team_name": "team",
        "bot_id": "bot_id",
        "bot_user_id": "user_id",
    }
    return {ours: said[theirs] for ours, theirs in names.items()}


def _take_bot(app: SlackApp, bot: dict[str, Any]) -> None:
    if app.team_id not in ("", bot["team_id"]):
        raise Conflict(
            f"it is for another workspace than {app.team_name}; disconnect Slack first",
            field="bot_token",
        )
    if SlackApp.objects.filter(bot_id=bot["bot_id"]).exclude(pk=app.pk).exists():
        raise Conflict("another organisation here uses this app; make a new one", field="bot_token")
    for name, value in bot.items():
        setattr(app, name, value)


@transaction.atomic
def disconnect(actor: Actor) -> SlackApp | None:
    """This project's channels go. The app goes with its last project, and is otherwise returned."""
    _lock()
    app = app_of(actor)
    if not (app and app.projects.contains(actor.project)):
        raise NotFound("This project does not use Slack.")
    Destination.objects.filter(pk__in=channels_of(actor).values("destination")).delete()
    app.projects.remove(actor.project)
    record(actor, Event.SLACK_DISCONNECTED, f"From “{app.team_name}”")
    SlackApp.objects.filter(projects=None).delete()
    return app_of(actor)


def map_channel(actor: Actor, new: NewSlackChannel) -> SlackChannel:
    found = _find_channel(Slack(_required_app(actor)), new.channel)
    with transaction.atomic():
        _lock()
        app = _required_app(actor)
        if taken := app.channels.filter(slack_id=found["id"]).first():
            whose = "this" if taken.project_id == actor.project.pk else "another"
            raise Conflict(f"it shows {whose} project already", field="channel")
        app.projects.add(actor.project)
        destination = Destination.objects.create(
            project=actor.project,
            name=f"#{found['name']}",
            channel=Channel.SLACK_APP,
            shown_as=app.team_name,
            notices=sorted(set(new.notices)),
        )
        detail = f"{destination.name}, with outsiders {in_words(new.allows_outsiders)}"
        record(actor, Event.SLACK_CHANNEL_MAPPED, detail)
        return SlackChannel.objects.create(
            project=actor.project,
            app=app,
            destination=destination,
            slack_id=found["id"],
            is_shared=is_shared(found),
            allows_outsiders=new.allows_outsiders,
        )


def _required_app(actor: Actor) -> SlackApp:
    if app := app_of(actor):
        return app
    raise Conflict("Set the Slack app up first.")


def _find_channel(slack: Slack, named: str) -> Json:
    """Never a private channel by name: an admin here need not be one who may know of it."""
    with _asking_slack("channel"):
        given = _ID_OR_LINK.fullmatch(named)
        slack_id = given[1] if given else slack.public_channel_named(named.lstrip("#").lower())
        found = slack.channel(slack_id) if slack_id else {}
    if not found.get("is_member") or found.get("is_mpim") or found.get("is_archived"):
        raise Invalid(
            "Precedent is in no such channel. Type /invite @Precedent there first; for a private "
            "channel, give its id or its link",
            field="channel",
        )
    return found


@transaction.atomic
def edit_channel(actor: Actor, channel_id: UUID, edit: SlackChannelEdit) -> SlackChannel:
    channel = find(channels_of(actor), channel_id, "channel")
    notices = DestinationEdit(notices=edit.notices)
    channel.destination = edit_destination(actor, channel.destination_id, notices)
    if edit.allows_outsiders is not None:
        before = values_of(channel, "allows_outsiders")
        channel.allows_outsiders = edit.allows_outsiders
        channel.save(update_fields=["allows_outsiders"])
        name = channel.destination.name
        record_changes(actor, Event.SLACK_CHANNEL_CHANGED, before, channel, of=name)
    return channel


@transaction.atomic
def unmap_channel(actor: Actor, channel_id: UUID) -> SlackChannelOut:
    channel = find(channels_of(actor), channel_id, "channel")
    gone = present_channel(channel)
    record(actor, Event.SLACK_CHANNEL_UNMAPPED, channel.destination.name)
    channel.destination.delete()
    return gone
