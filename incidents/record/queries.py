"""Every read of incidents starts here, from the actor's project."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Project
from foundation.errors import NotFound
from foundation.lookup import find
from foundation.pagination import Paging
from foundation.rows import Reader, id_array
from foundation.schema import COMMAS, Line, Moment, Name
from incidents.models import Attempt, Incident, Status
from memory.access_log import log_read
from memory.facts.filters import service_condition, thread_called
from memory.facts.queries import as_facts, fact_rows
from memory.facts.topics import Topics
from memory.models import Link, Memory, Service, State, ThreadRevision
from memory.models.facts import FACT_COLUMNS
from memory.store.undo import apply_snapshot

_INCIDENTS = Reader(Incident.objects.select_related("service", "project").defer("filed_text"))
_ALSO_SHOWN = ("revision", "use_count", "last_used_at")
_ENTRIES = Reader(
    Memory.objects.select_related("service").only(*FACT_COLUMNS, *_ALSO_SHOWN, "service__name")
)
_CURRENT_ENTRIES = """
    thread_id = ANY(%s) AND state = 'current' AND (
        thread_id <> ALL(%s) OR kind IN ('root_cause', 'fix', 'warning_sign')
        OR origin = 'attempt' OR verified_at IS NOT NULL
    ) ORDER BY recorded_at, position
"""


class IncidentQuery(Paging):
    title: Line | None = None
    service: Name | None = None
    system: Name | None = None
    environment: Name | None = None
    severity: Name | None = None
    outcome: Name | None = None
    external_id: Line | None = None
    status: Annotated[list[Status], COMMAS] = []
    state: Annotated[list[State], COMMAS] = []
    topics: Topics = []
    after: Moment | None = None
    before: Moment | None = None
    order: Literal["newest", "oldest"] = "newest"


def incidents_of(actor: Actor) -> QuerySet[Incident]:
    return Incident.objects.filter(project=actor.project).select_related("service", "project")


def find_incident(
    actor: Actor, name: UUID | str | int, *, include_deleted: bool = False
) -> Incident:
    """By id, number, label or conversation id."""
    incidents = incidents_of(actor)
    if not include_deleted:
        incidents = incidents.exclude(state=State.DELETED)
    name = str(name)
    label = f"INC-{name}" if name.isdigit() else name.upper()
    if not (named := list(incidents.filter(thread_called(name) | Q(label=label)))):
        raise NotFound("No such incident.")
    # Beside INC-42 there may be a conversation called "42" or "inc-42".
    meant = label if name.isdigit() else name
    return max(named, key=lambda each: meant in (each.label, each.conversation_id))


def surviving_incident(actor: Actor, name: UUID | str | int) -> Incident:
    """As `find_incident`, but a merged incident leads to the one that it was merged into."""
    incident = find_incident(actor, name)
    while incident.state == State.SUPERSEDED and incident.superseded_by_id:
        incident = find_incident(actor, incident.superseded_by_id)
    return incident


def filter_incidents(actor: Actor, query: IncidentQuery) -> QuerySet[Incident]:
    conditions = {
        "title__icontains": query.title,
        "system__iexact": query.system,
        "environment__iexact": query.environment,
        "severity__iexact": query.severity,
        "outcome__iexact": query.outcome,
        "external_id": query.external_id,
        "status__in": query.status,
        "state__in": query.state or [State.CURRENT],
        "topics__overlap": query.topics,
        "occurred_at__gte": query.after,
        "occurred_at__lt": query.before,
    }
    incidents = incidents_of(actor).filter(**{k: v for k, v in conditions.items() if v})
    if query.service:
        incidents = incidents.filter(service_condition(query.service))
    incidents = incidents.defer("filed_text").order_by("occurred_at", "number")
    return incidents.reverse() if query.order == "newest" else incidents


def load_incidents(
    projects: Iterable[UUID], ids: Collection[UUID], as_of: datetime | None = None
) -> dict[UUID, Incident]:
    """Those of the threads that are incidents, as they stand or stood."""
    if not ids:
        return {}
    # With the projects in the statement, PostgreSQL would plan it anew each time.
    rows, allowed = _INCIDENTS.where("memory_thread.id = ANY(%s)", id_array(ids)), set(projects)
    incidents = {row.pk: row for row in rows if row.project_id in allowed}
    if as_of:
        history = ThreadRevision.objects.filter(thread__in=incidents, at__lte=as_of)
        for revision in history.order_by("number"):
            apply_snapshot(incidents[revision.thread_id], revision.snapshot)
            incidents[revision.thread_id].revision = revision.number
    return incidents


def entries_of(
    incidents: Sequence[Incident], as_of: datetime | None = None, briefly: Iterable[UUID] = ()
) -> dict[UUID, list[Memory]]:
    """Each incident's current facts in order, and those that share a retired or draft state.

    Those named in `briefly` may get only the entries that their brief and their trust rest on.
    """
    entries: dict[UUID, list[Memory]] = defaultdict(list)
    if not incidents:
        return entries
    by_id = {incident.pk: incident for incident in incidents}
    if as_of or any(incident.state != State.CURRENT for incident in incidents):
        shown = Q(state=State.CURRENT)
        for state in {incident.state for incident in incidents}:
            shown |= Q(state=state, thread__in=[i.pk for i in incidents if i.state == state])
        rows = fact_rows(as_of).filter(shown, thread__in=by_id)
        facts = as_facts(rows.order_by("recorded_at", "position"))
    else:
        facts = _ENTRIES.where(_CURRENT_ENTRIES, id_array(by_id), id_array(briefly))
        context = {i.pk: {"thread": i, "project": i.project} for i in incidents}
        for fact in facts:
            assert fact.thread_id is not None
            fact._state.fields_cache.update(context[fact.thread_id])
    for fact in facts:
        assert fact.thread_id is not None
        entries[fact.thread_id].append(fact)
    return entries


def attempts_in(threads: Iterable[UUID]) -> QuerySet[Attempt]:
    """Attempts in order, archived ones included."""
    return (
        Attempt.objects.filter(symptom__thread__in=threads)
        .exclude(symptom__state=State.DELETED)
        .exclude(symptom__state=State.SUPERSEDED, symptom__superseded_by=None)
        .select_related("symptom", "diagnosis", "fix", "reused_fix")
        .order_by("iteration", "created_at")
    )


def get_incident(
    actor: Actor,
    name: UUID | str | int,
    *,
    as_of: datetime | None = None,
    include_deleted: bool = False,
) -> tuple[Incident, list[Memory]]:
    """The logged read of one incident with its entries."""
    incident = find_incident(actor, name, include_deleted=include_deleted or as_of is not None)
    if as_of:
        incident = load_incidents([actor.project.pk], [incident.pk], as_of)[incident.pk]
        if incident.recorded_at > as_of or (
            incident.state == State.DELETED and not include_deleted
        ):
            raise NotFound("No such incident at that time.")
    entries = entries_of([incident], as_of)[incident.pk]
    log_read(actor, "get incident", entries, threads=[incident.pk])
    return incident, entries


def attempts_of(actor: Actor) -> QuerySet[Attempt]:
    attempts = Attempt.objects.filter(project=actor.project).exclude(symptom__state=State.DELETED)
    return attempts.select_related("symptom", "diagnosis", "fix", "reused_fix")


def live_attempts(projects: Sequence[Project]) -> QuerySet[Attempt]:
    """Those that recall and the graph may show."""
    unexpired = Q(symptom__expires_at=None) | Q(symptom__expires_at__gt=timezone.now())
    return Attempt.objects.filter(
        unexpired, project__in=projects, symptom__state=State.CURRENT
    ).select_related("project", "symptom__thread__incident", "symptom__service", "diagnosis", "fix")


def find_attempt(actor: Actor, attempt_id: UUID | str) -> Attempt:
    return find(attempts_of(actor), attempt_id, "attempt")


def open_on_service(actor: Actor, service: Service | None) -> list[Incident]:
    if service is None:
        return []
    still_open = incidents_of(actor).filter(service=service, is_open=True, state=State.CURRENT)
    return list(still_open.order_by("-occurred_at")[:10])


def open_alongside(actor: Actor, incident: Incident) -> list[Incident]:
    """The other open incidents on an open incident's service, which may be the same outage."""
    others = open_on_service(actor, incident.service) if incident.is_open else []
    return [other for other in others if other.pk != incident.pk]


@dataclass(frozen=True)
class Related:
    incident: Incident
    how: str


def related_incidents(actor: Actor, incident: Incident) -> list[Related]:
    """Those that a person linked to it, from either side."""
    either_side = Q(source_id=incident.pk) | Q(target_id=incident.pk)
    how = {}
    for link in Link.objects.filter(either_side, project=actor.project, automatic=False):
        if link.source_id == incident.pk:
            how[link.target_id] = link.get_type_display()
        else:
            recurred = link.type == Link.Type.RECURRENCE_OF
            how[link.source_id] = "recurred as" if recurred else link.get_type_display()
    others = incidents_of(actor).filter(pk__in=how, state=State.CURRENT).order_by("occurred_at")
    return [Related(other, how[other.pk]) for other in others]
