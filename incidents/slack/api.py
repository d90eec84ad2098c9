from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from incidents.slack import actions
from incidents.slack.accounts import own_accounts, unlink_account
from incidents.slack.manifest import manifest_for
from incidents.slack.queries import app_of, channels_of
from incidents.slack.replies import (
    ManifestOut,
    SlackAccountOut,
    SlackChannelOut,
    SlackOut,
    present_account,
    present_app,
    present_channel,
)
from incidents.slack.schemas import ManifestQuery, NewSlackChannel, SlackChannelEdit, SlackTokens


@endpoint(Right.ADMIN)
def get_slack(actor: Actor) -> SlackOut:
    """The organisation's Slack app, if it has one, and whether it can hear from Slack."""
    return present_app(actor, app_of(actor))


@endpoint(Right.ADMIN)
def get_slack_manifest(actor: Actor, query: ManifestQuery) -> ManifestOut:
    """What to paste into Slack to make the app."""
    return ManifestOut(manifest=manifest_for(actor.project.organisation, query.mode))


@endpoint(Right.ADMIN)
def set_slack_tokens(actor: Actor, body: SlackTokens) -> SlackOut:
    """Set the app up, or replace some of its tokens. Refused if another project uses the app."""
    return present_app(actor, actions.set_tokens(actor, body))


@endpoint(Right.ADMIN)
def disconnect_slack(actor: Actor) -> SlackOut:
    """Unmap this project's channels. If no other project uses the app, forget its tokens too."""
    return present_app(actor, actions.disconnect(actor))


@endpoint(Right.ADMIN)
def list_slack_channels(actor: Actor, query: Paging) -> Page[SlackChannelOut]:
    """The channels that show this project."""
    return paginate(channels_of(actor), query, lambda page: list(map(present_channel, page)))


@endpoint(Right.ADMIN, status=201)
def map_slack_channel(actor: Actor, body: NewSlackChannel) -> SlackChannelOut:
    """Have a channel show this project. The app must have been invited to it."""
    return present_channel(actions.map_channel(actor, body))


@endpoint(Right.ADMIN)
def edit_slack_channel(actor: Actor, channel_id: UUID, body: SlackChannelEdit) -> SlackChannelOut:
    """Choose a channel's notices, or whether it may show the project to outsiders."""
    return present_channel(actions.edit_channel(actor, channel_id, body))


@endpoint(Right.ADMIN)
def unmap_slack_channel(actor: Actor, channel_id: UUID) -> SlackChannelOut:
    """Stop showing this project in a channel."""
    return actions.unmap_channel(actor, channel_id)


@endpoint(Right.READ)
def list_slack_accounts(actor: Actor, query: Paging) -> Page[SlackAccountOut]:
    """The Slack accounts that act as this key's owner. Linking one takes signing in."""
    return paginate(own_accounts(actor), query, lambda page: list(map(present_account, page)))


@endpoint(Right.READ)
def unlink_slack_account(actor: Actor, account_id: UUID) -> SlackAccountOut:
    """Stop a Slack account from acting as this key's owner."""
    return present_account(unlink_account(actor, account_id))


urlpatterns = [
    path("slack/", resource(get=get_slack, put=set_slack_tokens, delete=disconnect_slack)),
    path("slack/manifest/", resource(get=get_slack_manifest)),
    path("slack/channels/", resource(get=list_slack_channels, post=map_slack_channel)),
    path(
        "slack/channels/<uuid:channel_id>/",
        resource(patch=edit_slack_channel, delete=unmap_slack_channel),
    ),
    path("slack/accounts/", resource(get=list_slack_accounts)),
    path("slack/accounts/<uuid:account_id>/", resource(delete=unlink_slack_account)),
]
