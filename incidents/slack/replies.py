"""The Slack app as callers see it, which is never with a token."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import Field

from accounts.actor import Actor
from foundation.encryption import unseal
from foundation.schema import Reply
from incidents.models import Notice, SlackAccount, SlackApp, SlackChannel
from incidents.slack.client import KEY_CHANGED
from incidents.slack.manifest import request_url
from incidents.slack.queries import may_change, socket_problem
from incidents.slack.schemas import Mode


class SlackAppOut(Reply):
    workspace: str
    mode: Mode
    request_url: str | None = Field(description="Where Slack posts, over HTTP.")
    problem: str = Field(description="Why it cannot hear from Slack; blank if all is well.")
    last_heard_at: datetime | None
    is_used_here: bool = Field(description="Whether this project set it up or mapped a channel.")
    can_change: bool = Field(description="Whether the caller may replace its tokens.")


class SlackOut(Reply):
    app: SlackAppOut | None


class ManifestOut(Reply):
    manifest: dict[str, Any]


class SlackChannelOut(Reply):
    id: UUID
    slack_id: str
    name: str
    destination_id: UUID
    notices: list[Notice]
    is_shared: bool = Field(description="With outsiders, when Slack was last asked.")
    allows_outsiders: bool


class SlackAccountOut(Reply):
    id: UUID
    slack_id: str
    name: str
    workspace: str


def present_app(actor: Actor, app: SlackApp | None) -> SlackOut:
    if app is None:
        return SlackOut(app=None)
    mode = Mode.SOCKET if app.sealed_app_token else Mode.HTTP
    problem = socket_problem(app.pk) if mode == Mode.SOCKET else ""
    needed = (app.sealed_bot_token, app.sealed_app_token or app.sealed_signing_secret)
    shown = SlackAppOut(
        workspace=app.team_name,
        mode=mode,
        request_url=request_url(actor.project.organisation) if mode == Mode.HTTP else None,
        problem=problem if all(map(unseal, needed)) else KEY_CHANGED,
        last_heard_at=app.last_heard_at,
        is_used_here=app.projects.contains(actor.project),
        can_change=may_change(actor, app),
    )
    return SlackOut(app=shown)


def present_channel(channel: SlackChannel) -> SlackChannelOut:
    return SlackChannelOut(
        id=channel.pk,
        slack_id=channel.slack_id,
        name=channel.destination.name,
        destination_id=channel.destination_id,
        notices=[Notice(each) for each in channel.destination.notices],
        is_shared=channel.is_shared,
        allows_outsiders=channel.allows_outsiders,
    )


def present_account(account: SlackAccount) -> SlackAccountOut:
    return SlackAccountOut(
        id=account.pk, slack_id=account.slack_id, name=account.name, workspace=account.app.team_name
    )
