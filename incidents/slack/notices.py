"""Notices in a mapped channel. Each alert has one thread, whose first message is kept current."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import Q
from django.utils.timesince import timesince
from pydantic import BaseModel

from accounts.actor import Actor, system_actor
from foundation.errors import Forbidden
from incidents.alerts.actions import one_of_each
from incidents.alerts.outage import alerts_in
from incidents.alerts.queries import AlertOut, AlertPrecedent, alerts_of, present_alerts
from incidents.models import Alert, Delivery, Notice, SlackChannel, SlackThread
from incidents.notifications.channels import NotDelivered
from incidents.notifications.messages import Message, compose
from incidents.notifications.outbox import deliver_with
from incidents.runbooks.replies import RunbookMatch
from incidents.slack.access import check_audience
from incidents.slack.blocks import Block, Post, actions, notice, paragraphs, post_of, section
from incidents.slack.buttons import save_button, verdict_buttons
from incidents.slack.client import Slack, SlackFailure
from incidents.slack.queries import threads_in
from precedent_client.sentences import shorten


class _Told(BaseModel):
    """How an alert stood when its thread was last told."""

    status: str
    folded: int
    # The first firing of each name.
    firings: list[int]
    # Incidents and runbooks.
    precedents: list[UUID]

    @classmethod
    def of(cls, alert: Alert, shown: AlertOut) -> "_Told":
        return cls(
            status=shown.status,
            folded=shown.folded,
            firings=[firing.pk for firing in one_of_each(alert)],
            precedents=[each.id for each in _found(shown)],
        )


def _found(shown: AlertOut) -> list[AlertPrecedent | RunbookMatch]:
    return [*shown.precedents, *shown.runbooks]


def deliver(delivery_ids: list[str]) -> None:
    deliver_with(_send, delivery_ids)


def _send(delivery: Delivery) -> Delivery.Status:
    if (message := compose(delivery)) is None:
        return Delivery.Status.DROPPED
    channel = SlackChannel.objects.select_related("app").get(destination=delivery.destination)
    slack, actor = Slack(channel.app), system_actor(channel.project)
    try:
        check_audience(slack, channel)
    except Forbidden as problem:
        raise NotDelivered(problem.detail, retry=False) from None
    if delivery.notice in (Notice.BRIEFING, Delivery.UPDATE):
        return _follow_alert(actor, slack, channel.slack_id, delivery, message)
    if delivery.notice == Notice.CLOSEOUT:
        _ask_for_closeout(actor, slack, channel.slack_id, delivery, message)
    else:
        slack.post(channel.slack_id, notice(message))
    return Delivery.Status.SENT


def _follow_alert(
    actor: Actor, slack: Slack, channel: str, delivery: Delivery, message: Message
) -> Delivery.Status:
    """It goes by the alert's state, so a briefing and its updates may be tried in any order."""
    alert = alerts_of(actor).get(pk=delivery.subject_id)
    [shown] = present_alerts([alert])
    briefing, now = notice(message, _buttons(alert, shown)), _Told.of(alert, shown)
    thread = threads_in(actor, channel).filter(alert=alert).last()
    if thread is None or not _rewrite(slack, thread, briefing):
        if alert.resolved_at and delivery.notice == Delivery.UPDATE:
            return Delivery.Status.DROPPED
        ts = slack.post(channel, briefing)
        thread = SlackThread(project=actor.project, channel=channel, ts=ts, alert=alert)
        thread.told = now.model_dump(mode="json")
        thread.save()
    elif news := _news(alert, shown, _Told.model_validate(thread.told), message):
        slack.post(channel, news, thread.ts)
        SlackThread.objects.filter(pk=thread.pk).update(told=now.model_dump(mode="json"))
    return Delivery.Status.SENT


def _rewrite(slack: Slack, thread: SlackThread, briefing: Post) -> bool:
    """False if someone has deleted the briefing."""
    try:
        slack.rewrite(thread.channel, thread.ts, briefing)
    except SlackFailure as failure:
        if failure.retry:
            raise
        # A workspace may forbid edits after a while, which is no reason to hold back the news.
        return failure.error != "message_not_found"
    return True


def _buttons(alert: Alert, shown: AlertOut) -> Block:
    summary = shown.precedents[0].summary if shown.precedents else None
    quote = summary and (summary.fix or summary.cause)
    fix_id = alert.known_fix_id if shown.known_fix else None
    verdicts = verdict_buttons(fix_id or quote.memory_ids[0], fix_id, None) if quote else []
    return actions(*verdicts, save_button())


def _news(alert: Alert, shown: AlertOut, told: _Told, message: Message) -> Post | None:
    """Not for each further pod: the briefing has the count, and a reply wakes people."""
    lines = list(_changes(alert, shown, told))
    new = tuple(f"{each.label} " for each in _found(shown) if each.id not in told.precedents)
    found = [part for part in message.more if part.heading.startswith(new)]
    if not (lines or found):
        return None
    last = []
    # With an investigation, a notice of its own asks for the closeout.
    if alert.resolved_at and not shown.incident:
        lines.append("What caused it, and what fixed it? Say so here, and save the thread.")
        last.append(actions(save_button()))
    lines += ["This may help too."] if found else []
    blocks = [*paragraphs(lines), *(block for part in found for block in section(part))]
    return post_of(lines[0], blocks, last)


def _changes(alert: Alert, shown: AlertOut, told: _Told) -> Iterator[str]:
    if shown.status != told.status and not alert.resolved_at:
        yield "It is firing again."
    others = [firing for firing in one_of_each(alert) if firing.pk not in told.firings]
    for firing in others:
        yield f"Also firing: {shorten(firing.text, 300)}"
    if others or shown.folded >= 2 * told.folded:
        yield f"{shown.folded} alerts are folded into this one."
    if shown.status != told.status and alert.resolved_at:
        yield f"Resolved after {timesince(alert.started_at, alert.resolved_at)}."


def _ask_for_closeout(
    actor: Actor, slack: Slack, channel: str, delivery: Delivery, message: Message
) -> None:
    post, incident_id = notice(message, actions(save_button())), delivery.subject_id
    alerts = alerts_in(incident_id)
    about = Q(incident=incident_id) | Q(alert__in=alerts)
    if thread := threads_in(actor, channel).filter(about).first():
        slack.post(channel, post, thread.ts)
        return
    briefings = Delivery.objects.filter(
        destination=delivery.destination, notice=Notice.BRIEFING, subject_id__in=alerts.values("pk")
    )
    if briefings.filter(status=Delivery.Status.PENDING).exists():
        raise NotDelivered("It waits for the briefing, whose thread it belongs in.", retry=True)
    ts = slack.post(channel, post)
    SlackThread.objects.create(
        project=actor.project, channel=channel, ts=ts, incident_id=incident_id
    )
