"""Which of a Slack export's conversations are filed. Most of a workspace is no incident."""

from django.db.models import Q

from accounts.actor import Actor
from incidents.imports.episodes import teaches_something
from incidents.imports.readers.records import Record
from incidents.models import Incident, SlackThread
from incidents.record.queries import incidents_of


def why_leave_thread(actor: Actor, record: Record, earlier: Incident | None) -> str:
    if saved := _saved_as(actor, record.external_id):
        return f"It was saved from Slack, as {saved.label}."
    if not (earlier or teaches_something(record)):
        return " ".join(["No cause, fix or dead end was found in it.", *record.warnings])
    return ""


def _saved_as(actor: Actor, conversation_id: str) -> Incident | None:
    """A person has checked that one, and an import must not overwrite or repeat it."""
    channel, _, ts = conversation_id.removeprefix("slack-").rpartition("-")
    threads = SlackThread.objects.filter(project=actor.project, channel=channel, ts=ts)
    saved = Q(pk__in=threads.exclude(saved_through="").values("incident"))
    return incidents_of(actor).filter(saved | Q(conversation_id=conversation_id)).first()
