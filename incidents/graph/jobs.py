"""The worker's job: rebuild an incident's automatic links after any change to it."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from foundation.locks import lock_until_commit
from incidents.graph.similarity import MOST_SIMILAR, Comparison
from incidents.models import Attempt, Incident
from memory.facts.queries import merged_threads
from memory.facts.screen import hidden_facts, restricted_in
from memory.models import Kind, Link, Memory, Origin, State, Thread
from memory.search.neighbours import cosine_at, nearest_facts

RECURRENCE = 0.7
# The reason of the links between statements, which `incidents.recurrences` keeps.
SAYS_THE_SAME = "says the same"
SAME_FIX_WORKED = "the same fix worked"
_MOST_PER_PATTERN = 5
_MOST_ON_SERVICE = 2
# As `cosine_at` counts: well beyond merely related.
_SIMILAR_ATTEMPT = 2.5
_MOST_SIMILAR_ATTEMPTS = 3


def link_threads(thread_ids: Sequence[str]) -> None:
    for incident in Incident.objects.filter(pk__in=thread_ids).defer("filed_text"):
        link_incident(incident)


def link_incident(incident: Incident) -> None:
    ends = [incident.pk, *Memory.objects.filter(thread=incident).values_list("pk", flat=True)]
    old = Link.objects.filter(Q(source_id__in=ends) | Q(target_id__in=ends), automatic=True)
    old = old.exclude(reason=SAYS_THE_SAME)
    links = []
    if incident.state == State.CURRENT and not incident.restricted:
        similar = old.filter(level=Link.Level.THREAD, type=Link.Type.SIMILAR_TO)
        linked = {end for pair in similar.values_list("source_id", "target_id") for end in pair}
        links = [
            *_reuse_links(incident),
            *_similarity_links(incident, linked - {incident.pk}),
            *_attempt_links(incident),
            *_service_links(incident),
            *_inherited_links(incident),
        ]
    restricted = restricted_in(incident.project)
    apart = {*restricted, *hidden_facts(restricted)}
    links = [link for link in links if apart.isdisjoint((link.source_id, link.target_id))]
    for link in links:
        link.project_id, link.automatic = incident.project_id, True
    with transaction.atomic():
        lock_until_commit(f"links:{incident.project_id}")
        old.delete()
        Link.objects.bulk_create(links, ignore_conflicts=True)


def _between_facts(one: UUID, other: UUID, link_type: str, score: float, reason: str) -> Link:
    return _link(Link.Level.FACT, sorted([one, other]), link_type, score, reason)


def _between(one: Thread, other: Thread, link_type: str, score: float, reason: str) -> Link:
    """From the later incident to the earlier one."""
    pair = sorted([one, other], key=lambda thread: (thread.occurred_at, thread.pk), reverse=True)
    return _link(Link.Level.THREAD, [thread.pk for thread in pair], link_type, score, reason)


def _link(level: str, ends: list[UUID], link_type: str, score: float, reason: str) -> Link:
    return Link(
        level=level,
        source_id=ends[0],
        target_id=ends[1],
        type=link_type,
        score=score,
        reason=reason,
    )


def _others(incident: Incident) -> QuerySet[Thread]:
    current = Thread.objects.filter(
        project=incident.project_id, state=State.CURRENT, restricted=False
    )
    return current.filter(incident__isnull=False).exclude(pk=incident.pk).defer("filed_text")


def _similarity_links(incident: Incident, linked: set[UUID]) -> Iterator[Link]:
    similar = Comparison(incident, linked).similar_incidents()
    for place, (other, score) in enumerate(similar):
        # A link that the other incident made stays, even if this one has nearer neighbours.
        if place < MOST_SIMILAR or other.pk in linked:
            yield _between(incident, other, Link.Type.SIMILAR_TO, score, "similar symptoms")
            if score >= RECURRENCE and incident.service_id == other.service_id:
                yield _between(incident, other, Link.Type.RECURRENCE_OF, score, "same symptoms")


def _reuse_links(incident: Incident) -> Iterator[Link]:
    fixes = Memory.objects.filter(project=incident.project_id, kind=Kind.FIX, state=State.CURRENT)
    reused = fixes.filter(Q(thread=incident) | Q(worked_in__contains=[incident.pk]))
    partners = set()
    for fix, home, worked_in in reused.values_list("pk", "thread", "worked_in"):
        partners |= set(worked_in) if home == incident.pk else {home}
        for thread in worked_in if home == incident.pk else [incident.pk]:
            yield _link(Link.Level.FACT, [fix, thread], Link.Type.RESOLVES, 1.0, "worked again")
    for other in _others(incident).filter(pk__in=partners - {None}):
        yield _between(incident, other, Link.Type.RECURRENCE_OF, 1.0, SAME_FIX_WORKED)


def _attempt_links(incident: Incident) -> Iterator[Link]:
    live = Attempt.objects.filter(project=incident.project_id, symptom__state=State.CURRENT)
    live = live.select_related("symptom__thread").order_by("-created_at")
    elsewhere = live.exclude(symptom__thread=incident)
    for attempt in live.filter(symptom__thread=incident):
        for link_type, pattern, alike in _patterns(attempt):
            for other in elsewhere.filter(alike)[:_MOST_PER_PATTERN]:
                assert other.symptom.thread is not None
                yield _between_facts(attempt.symptom_id, other.symptom_id, link_type, 1.0, pattern)
                yield _between(incident, other.symptom.thread, link_type, 1.0, pattern)
        for fact, cosine in similar_symptoms(attempt):
            yield _between_facts(
                attempt.symptom_id, fact.pk, Link.Type.SIMILAR_TO, cosine, "similar symptoms"
            )


def similar_symptoms(attempt: Attempt) -> list[tuple[Memory, float]]:
    """Those of other incidents' attempts that this one is linked to by meaning."""
    symptoms = Memory.objects.filter(kind=Kind.SYMPTOM, origin=Origin.ATTEMPT, state=State.CURRENT)
    elsewhere = symptoms.filter(thread__restricted=False).exclude(thread=attempt.symptom.thread_id)
    floor = cosine_at(_SIMILAR_ATTEMPT)
    return nearest_facts(attempt.symptom, elsewhere, floor, _MOST_SIMILAR_ATTEMPTS)


def _patterns(attempt: Attempt) -> Iterator[tuple[str, str, Q]]:
    if attempt.error_category:
        alike = Q(error_category__iexact=attempt.error_category)
        yield (
            Link.Type.SAME_ERROR,
            attempt.error_pattern,
            alike & Q(response_code=attempt.response_code),
        )
    if attempt.fix_type and attempt.fix and attempt.fix.state == State.CURRENT and attempt.worked:
        alike = Q(fix_type__iexact=attempt.fix_type, component_type__iexact=attempt.component_type)
        worked = Q(outcome=Attempt.RESOLVED, fix__state=State.CURRENT)
        yield Link.Type.SAME_FIX, attempt.fix_pattern, alike & worked


def _service_links(incident: Incident) -> Iterator[Link]:
    if incident.service_id is None:
        return
    same = _others(incident).filter(service=incident.service_id)
    before = same.filter(occurred_at__lte=incident.occurred_at).order_by("-occurred_at")
    after = same.filter(occurred_at__gt=incident.occurred_at).order_by("occurred_at")
    for other in (*before[:_MOST_ON_SERVICE], *after[:_MOST_ON_SERVICE]):
        yield _between(incident, other, Link.Type.SAME_SERVICE, 0.0, "near in time")


def _inherited_links(incident: Incident) -> Iterator[Link]:
    """People's links to a merged incident pass to its survivor, and return if it is unmerged."""
    successors = merged_threads(incident.project_id)
    drawn = Link.objects.filter(
        project=incident.project_id, level=Link.Level.THREAD, automatic=False
    )
    for link in drawn.filter(Q(source_id__in=successors) | Q(target_id__in=successors)):
        ends = [successors.get(end, end) for end in (link.source_id, link.target_id)]
        if ends.count(incident.pk) == 1:
            yield _link(link.level, ends, link.type, 1.0, link.reason)
