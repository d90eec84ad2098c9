"""What may be shown in a channel, and as whom a Slack user acts. Both are read afresh each time."""

from dataclasses import replace

from accounts.actor import Actor, actor_for_user
from accounts.requirements.proofs import check_account
from foundation.errors import Forbidden, NotFound, Unauthenticated
from incidents.models import Destination, SlackApp, SlackChannel
from incidents.slack.accounts import linked_account
from incidents.slack.client import Json, Slack


class NotLinked(Unauthenticated):
    pass


def mapped_channel(app: SlackApp, slack_id: str) -> SlackChannel:
    channels = app.channels.select_related("project", "destination")
    if channel := channels.filter(slack_id=slack_id).first():
        return channel
    if slack_id.startswith("D"):
        raise NotFound("Precedent answers in channels that show a project. Ask in your team's.")
    raise NotFound(
        "This channel shows no project yet. Type `/invite @Precedent` here; then a project's admin "
        f"can add `{slack_id}` in Precedent, under Settings → Slack."
    )


def is_shared(channel: Json) -> bool:
    """With another company, now or once an invitation is accepted. If Slack does not say, it is."""
    is_external = channel.get("is_ext_shared", channel.get("is_shared", True))
    return bool(
        is_external or channel.get("is_pending_ext_shared") or channel.get("pending_shared")
    )


def check_audience(slack: Slack, channel: SlackChannel) -> None:
    """Call it before anything of the project is sent. If Slack cannot be asked, it raises too."""
    found = slack.channel(channel.slack_id)
    if is_shared(found) != channel.is_shared:
        SlackChannel.objects.filter(pk=channel.pk).update(is_shared=is_shared(found))
    if found.get("name") and (name := f"#{found['name']}") != channel.destination.name:
        Destination.objects.filter(pk=channel.destination_id).update(name=name)
    if is_shared(found) and not channel.allows_outsiders:
        raise Forbidden(
            "This channel is shared with people outside the workspace, so Precedent shows nothing "
            "in it. An admin can allow that under Settings → Slack."
        )


def actor_in(channel: SlackChannel, slack_user: str) -> Actor:
    account = linked_account(channel.app, slack_user)
    if not (account and account.user):
        raise NotLinked("Precedent does not know yet who you are.")
    if actor := actor_for_user(account.user, channel.project):
        check_account(channel.project.organisation, account.user)
        return replace(actor, channel="slack")
    raise Forbidden(
        "The Precedent account that you linked is not a member of this channel's project. Ask its "
        "admin for an invitation, or type `/precedent unlink` to use another account."
    )
