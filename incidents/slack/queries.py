"""The app, its channels and its threads, as a project may see them."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor, Right, right_in
from foundation import broker
from foundation.errors import Conflict
from incidents.extract.slack_thread import conversation_id_of
from incidents.models import Alert, Incident, SlackApp, SlackChannel, SlackThread
from incidents.record.queries import all_incidents_in, merge_chain
from memory.facts.screen import hidden_from
from memory.models import State

# What the process that holds an app's connection last said of it: blank if it is open.
SOCKET_STATE = "precedent:slack:{}"


def apps_in_use() -> QuerySet[SlackApp]:
    """Deleting the last project that used an app leaves it behind, until the next clean-up."""
    return SlackApp.objects.exclude(projects=None)


def app_of(actor: Actor) -> SlackApp | None:
    actor.require(Right.ADMIN)
    return apps_in_use().filter(organisation=actor.project.organisation_id).first()


def may_change(actor: Actor, app: SlackApp) -> bool:
    """Every project that uses the app relies on its tokens. A key reaches only its own project."""
    person = None if actor.key else actor.user
    others = app.projects.exclude(pk=actor.project.pk)
    return all(person and right_in(person, project) == Right.ADMIN for project in others)


def channels_of(actor: Actor) -> QuerySet[SlackChannel]:
    actor.require(Right.ADMIN)
    channels = SlackChannel.objects.filter(project=actor.project).select_related("destination")
    return channels.order_by("destination__created_at")


def socket_problem(app_id: UUID) -> str:
    said = broker.ask(lambda redis: redis.get(SOCKET_STATE.format(app_id)))
    if isinstance(said, bytes):
        return said.decode()
    return "No connection yet. The scheduler opens it within seconds, if it is running."


@dataclass(frozen=True)
class Place:
    """A thread in Slack. `ts` is that of its first message, and blank outside any thread."""

    channel: str
    ts: str

    @property
    def conversation_id(self) -> str:
        return conversation_id_of(self.channel, self.ts)


@dataclass(frozen=True)
class Subject:
    """What a thread is about, as far as that is known."""

    alert: Alert | None
    incident: Incident | None
    saved_through: str

    def check_writable(self) -> None:
        if self.incident and self.incident.state in (State.DELETED, State.ARCHIVED):
            raise Conflict(
                f"This thread belongs to {self.incident.label}, which is {self.incident.state}. "
                "Restore it in Precedent first."
            )


def threads_in(actor: Actor, channel: str) -> QuerySet[SlackThread]:
    return SlackThread.objects.filter(project=actor.project, channel=channel).order_by("pk")


def subject_of(actor: Actor, place: Place) -> Subject:
    thread = threads_in(actor, place.channel).filter(ts=place.ts).first() or SlackThread()
    known = thread.incident_id or (thread.alert and thread.alert.incident_id)
    # The name finds it also in a restored project, and after an import of Slack's export.
    named = Q(conversation_id=place.conversation_id) | Q(external_id=place.conversation_id)
    incident = all_incidents_in(actor.project).filter(Q(pk=known) if known else named).first()
    if incident and incident.pk in hidden_from(actor):
        raise Conflict("This thread cannot be used from Slack. Open Precedent in the browser.")
    return Subject(
        thread.alert, incident and merge_chain(actor, incident)[-1], thread.saved_through
    )
