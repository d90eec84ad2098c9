"""Every read of incidents starts here, from the actor's project."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Project
from foundation.days import at_or_after, earlier_than
from foundation.errors import Conflict, NotFound
from foundation.lookup import find
from foundation.pagination import Paging
from foundation.rows import Reader, id_array
from foundation.schema import COMMAS, Bound, Line, Name
from incidents.models import Attempt, Incident, Status
from incidents.record.entries import entries_of
from memory.access_log import log_read
from memory.facts.filters import service_condition, thread_called
from memory.facts.queries import merged_threads
from memory.facts.screen import hidden_from, screened
from memory.facts.topics import Topics
from memory.models import Link, Memory, Service, State, ThreadRevision
from memory.store.undo import apply_snapshot

IncidentName = UUID | str | int

_INCIDENTS = Reader(Incident, related=["service", "project"], defer=["filed_text"])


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
    after: Bound | None = None
    before: Bound | None = None
    order: Literal["newest", "oldest"] = "newest"


def incidents_of(actor: Actor) -> QuerySet[Incident]:
    return screened(actor, all_incidents_in(actor.project), "pk")


def all_incidents_in(project: Project) -> QuerySet[Incident]:
    """Restricted ones too: to keep numbers and outside ids from being given twice."""
    return Incident.objects.filter(project=project).select_related("service", "project")


def find_incident(actor: Actor, name: IncidentName, *, include_deleted: bool = False) -> Incident:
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


def merge_chain(actor: Actor, incident: Incident) -> list[Incident]:
    """The incident, the one that it was merged into, and so on. The last may be deleted."""
    chain = [incident]
    while (successor := chain[-1].superseded_by_id) and all(i.pk != successor for i in chain):
        chain.append(find_incident(actor, successor, include_deleted=True))
    return chain


def surviving_incident(actor: Actor, name: IncidentName) -> Incident:
    """As `find_incident`, but a merged incident leads to the one that it was merged into."""
    named = find_incident(actor, name)
    survivor = merge_chain(actor, named)[-1]
    if survivor.state == State.DELETED:
        raise Conflict(
            f"{named.label} was merged into {survivor.label}, which has been deleted. "
            f"Restore {survivor.label}, or unmerge {named.label}.",
            code="merged_into_deleted",
        )
    return survivor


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
    }
    incidents = incidents_of(actor).filter(**{k: v for k, v in conditions.items() if v})
    if query.service:
        incidents = incidents.filter(service_condition(query.service))
    if query.after:
        incidents = incidents.filter(at_or_after("occurred_at", query.after))
    if query.before:
        incidents = incidents.filter(earlier_than("occurred_at", query.before))
    incidents = incidents.defer("filed_text").order_by("occurred_at", "number")
    return incidents.reverse() if query.order == "newest" else incidents


def filter_test_runs(
    actor: Actor, query: IncidentQuery, system_alias: str, env_type: str
) -> QuerySet[Incident]:
    """As `filter_incidents`, and by the details of a test run where they are not blank."""
    incidents = filter_incidents(actor, query)
    if system_alias:
        incidents = incidents.filter(details__system_alias__iexact=system_alias)
    if env_type:
        incidents = incidents.filter(
            Q(details__env_type__iexact=env_type) | Q(environment__iexact=env_type)
        )
    return incidents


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


def attempts_in(threads: Iterable[UUID]) -> QuerySet[Attempt]:
    """Attempts in order, archived ones included."""
    return (
        Attempt.objects.filter(symptom__thread__in=threads)
        .exclude(symptom__state=State.DELETED)
        .exclude(symptom__state=State.SUPERSEDED, symptom__superseded_by=None)
        .select_related("symptom", "diagnosis", "fix", "reused_fix__thread")
        .order_by("iteration", "created_at")
    )


def get_incident(
    actor: Actor,
    name: IncidentName,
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
    return screened(actor, attempts, "symptom__thread").select_related(
        "symptom", "diagnosis", "fix", "reused_fix__thread"
    )


def live_attempts(projects: Sequence[Project]) -> QuerySet[Attempt]:
    """Those that recall and the graph may show."""
    unexpired = Q(symptom__expires_at=None) | Q(symptom__expires_at__gt=timezone.now())
    return Attempt.objects.filter(
        unexpired,
        project__in=projects,
        symptom__state=State.CURRENT,
        symptom__thread__restricted=False,
    ).select_related(
        "project",
        "symptom__thread__incident",
        "symptom__service",
        "diagnosis",
        "fix",
        "reused_fix__thread",
    )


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
class DrawnLink:
    link: Link
    other_id: UUID
    how: str


def drawn_links(actor: Actor, incident: Incident) -> list[DrawnLink]:
    """The links that people drew from or to it, or to an incident that was merged into it."""
    merged = merged_threads(actor.project.pk)
    own = {incident.pk, *(thread for thread, holder in merged.items() if holder == incident.pk)}
    either_side = Q(source_id__in=own) | Q(target_id__in=own)
    found = []
    for link in Link.objects.filter(either_side, project=actor.project, automatic=False):
        is_outward = link.source_id in own
        other = link.target_id if is_outward else link.source_id
        recurred = not is_outward and link.type == Link.Type.RECURRENCE_OF
        if other not in own and other not in hidden_from(actor):
            how = "recurred as" if recurred else link.get_type_display()
            found.append(DrawnLink(link, merged.get(other, other), how))
    return found


@dataclass(frozen=True)
class Related:
    incident: Incident
    how: str


def related_incidents(actor: Actor, incident: Incident) -> list[Related]:
    how = {each.other_id: each.how for each in drawn_links(actor, incident)}
    others = incidents_of(actor).filter(pk__in=how, state=State.CURRENT).order_by("occurred_at")
    return [Related(other, how[other.pk]) for other in others]
