"""A thread of a Slack export that the project has already, by an import or from Slack."""

from django.db.models import Q

from accounts.actor import Actor
from incidents.imports.marks import word_overlap
from incidents.imports.readers.records import Record
from incidents.models import Incident, SlackThread
from incidents.record.queries import incidents_of
from memory.facts.queries import facts_of

_ALIKE = 0.5


def known_as(actor: Actor, record: Record) -> str:
    """The id that the thread was filed under. A folder or a day alone lacks its channel's id."""
    assert record.occurred_at is not None
    ts = record.external_id.rpartition("-")[2]
    at_that_time = incidents_of(actor).filter(
        occurred_at=record.occurred_at, external_id__startswith="slack-", external_id__endswith=ts
    )
    told = [entry.text for entry in record.entries if entry.kind == "note"]
    for incident in at_that_time:
        stored = facts_of(actor).filter(thread=incident, kind="note").values_list("text", flat=True)
        if word_overlap(told, stored)[1] >= _ALIKE:
            return incident.external_id
    return record.external_id


def why_leave_thread(actor: Actor, record: Record, earlier: Incident | None) -> str:
    if saved := _saved_as(actor, record):
        return f"It was saved from Slack, as {saved.label}."
    if earlier and str(earlier.details.get("last_message", "")) > record.details["last_message"]:
        return f"{earlier.label} has later messages of this thread."
    return ""


def _saved_as(actor: Actor, record: Record) -> Incident | None:
    """A person has checked that one, and an import must not overwrite or repeat it."""
    channel, _, ts = record.external_id.removeprefix("slack-").rpartition("-")
    threads = SlackThread.objects.filter(project=actor.project, ts=ts).exclude(saved_through="")
    # There is a link where the channel's id is known.
    threads = threads.filter(channel=channel) if record.source_url else threads
    saved = Q(pk__in=threads.values("incident")) | Q(conversation_id=record.external_id)
    return incidents_of(actor).filter(saved).first()
