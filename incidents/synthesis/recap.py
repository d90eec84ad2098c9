"""What happened lately, by investigation, with enough to pick an open one up."""

from collections import defaultdict
from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from pydantic import Field

from accounts.actor import Actor
from foundation.durations import Duration, parse_duration
from foundation.schema import Input, Name, Reply, Text, within
from incidents.investigations.handover import Handover, handovers
from incidents.recall.matches import is_weak
from incidents.record.queries import incidents_of
from incidents.record.replies import Presenter
from incidents.synthesis.digest_text import one_line, quote_line
from memory.access_log import log_read
from memory.facts.filters import FactFilter
from memory.facts.queries import facts_of
from memory.facts.replies import FactOut
from memory.facts.services import service_named_in
from memory.facts.topics import Topics
from memory.models import Basis, Kind, Memory, Origin
from memory.search.engine import rank
from precedent_client.phrases import AWAITS_A_LEAD

_MOST_INVESTIGATIONS = 50
_HITS_READ = 200


class RecapRequest(Input):
    recent: Duration = "24h"
    query: Annotated[Text, within("MAX_QUERY_BYTES")] | None = Field(
        None, description="Only what is about this subject."
    )
    service: Name | None = None
    topics: Topics = []
    exclude_topics: Topics = []
    open_only: bool = Field(
        False, description="Every open investigation, however old, and no more."
    )
    limit: int = Field(200, ge=1, le=1000, description="The most facts to list.")


class RecapItem(Handover):
    # What was learnt within the period.
    recent: list[FactOut]

    @property
    def beyond_summary(self) -> list[FactOut]:
        """What is recent, but for prose and what the summary's cause and fix say."""
        parts = {Kind.ROOT_CAUSE: self.summary.cause, Kind.FIX: self.summary.fix}
        told = {(kind, pk) for kind, quote in parts.items() if quote for pk in quote.memory_ids}
        return [f for f in self.recent if f.origin != Origin.PROSE and (f.kind, f.id) not in told]


class Recap(Reply):
    recall_id: UUID
    since: datetime
    text: str
    # Open ones first, then by their last change.
    investigations: list[RecapItem]
    other_facts: list[FactOut]
    # Open investigations that nobody touched in the period.
    quiet_open_count: int
    truncated: bool


def recap(actor: Actor, request: RecapRequest) -> Recap:
    since = timezone.now() - parse_duration(request.recent)
    filters = FactFilter(**request.model_dump(include={"service", "topics", "exclude_topics"}))
    # By when things occurred, so that importing old write-ups does not flood a recap.
    lately = facts_of(actor).filter(filters.condition(recall=True), occurred_at__gte=since)
    candidates = incidents_of(actor).filter(filters.thread_condition() or Q())
    if request.query:
        its_facts, its_incidents = _about(actor, request.query, filters)
        lately, candidates = lately.filter(its_facts), candidates.filter(its_incidents)
    if request.open_only:
        lately = lately.filter(thread__is_open=True, thread__incident__isnull=False)
    facts = list(lately.order_by("-occurred_at", "-position")[: request.limit + 1])
    truncated, facts = len(facts) > request.limit, facts[: request.limit][::-1]
    by_thread: dict[UUID | None, list[Memory]] = defaultdict(list)
    for fact in facts:
        by_thread[fact.thread_id].append(fact)

    active = Q(is_open=True, active_at__gte=since) | Q(ended_at__gte=since)
    active |= Q(occurred_at__gte=since)
    chosen = candidates.filter(Q(is_open=True) if request.open_only else active)
    chosen |= incidents_of(actor).filter(pk__in=by_thread.keys() - {None})
    incidents = list(chosen.order_by("-is_open", "-active_at")[: _MOST_INVESTIGATIONS + 1])
    truncated |= len(incidents) > _MOST_INVESTIGATIONS
    del incidents[_MOST_INVESTIGATIONS:]

    presenter = Presenter.of(facts, incidents)

    def shown(some: list[Memory]) -> list[FactOut]:
        return [presenter.served(fact) for fact in some]

    items = [
        RecapItem(**vars(handover), recent=shown(by_thread[handover.id]))
        for handover in handovers(incidents, presenter)
    ]
    others = shown([fact for fact in facts if fact.thread_id not in presenter.incidents])
    ids = [incident.pk for incident in incidents]
    served = [*facts, *(fact for pk in ids for fact in presenter.in_force(pk))]
    access = log_read(
        actor, "recap", served, threads=ids, filters=request.model_dump(exclude_defaults=True)
    )
    return Recap(
        recall_id=access.pk,
        since=since,
        text=_text(request, items, others),
        investigations=items,
        other_facts=others,
        quiet_open_count=candidates.filter(is_open=True).exclude(pk__in=ids).count(),
        truncated=truncated,
    )


def _about(actor: Actor, subject: str, filters: FactFilter) -> tuple[Q, Q]:
    """Conditions for the facts and the incidents that match, or whose service is named."""
    ranking = rank(actor, subject, filters, _HITS_READ)
    facts = [hit.fact for hit in ranking.facts if not is_weak(hit.score)]
    threads = {hit.thread_id for hit in ranking.threads if not is_weak(hit.score)}
    threads |= {fact.thread_id for fact in facts if fact.thread_id}
    service = service_named_in(actor.project, subject)
    named = Q(service=service) if service else Q()
    matching = Q(pk__in=[fact.pk for fact in facts]) | Q(thread__in=threads)
    return named | matching, named | Q(pk__in=threads)


def _text(request: RecapRequest, items: list[RecapItem], others: list[FactOut]) -> str:
    blocks = [_block(item) for item in items]
    if others:
        blocks.append("\n".join(["Other facts", *map(_line, others)]))
    nothing = f"Nothing was recorded in the last {request.recent}."
    return "\n\n".join(blocks) or ("No investigation is open." if request.open_only else nothing)


def _line(fact: FactOut) -> str:
    because = f" ({one_line(fact.evidence)})" if fact.evidence else ""
    disputed = " [disputed]" if fact.disputed else ""
    standing = AWAITS_A_LEAD if fact.held else fact.basis
    basis = "" if standing == Basis.STATED else f" ({standing})"
    return f"  {Kind(fact.kind).label}: {one_line(fact.memory)}{because}{basis}{disputed}"


def _block(item: RecapItem) -> str:
    about = [item.status, item.service, item.assignee and f"with {item.assignee}"]
    heading = f"{item.label} {one_line(item.title)} [{', '.join(filter(None, about))}]"
    parts = {Kind.FIX: item.summary.fix, Kind.ROOT_CAUSE: item.summary.cause}
    disputed = {fact.id for fact in item.recent if fact.disputed}
    summary = [
        quote_line(kind.label, quote) + (" [disputed]" if disputed & {*quote.memory_ids} else "")
        for kind, quote in parts.items()
        if quote
    ]
    facts = item.beyond_summary
    if item.is_open:
        told = (Kind.SYMPTOM, Kind.RULED_OUT, Kind.HYPOTHESIS, Kind.NEXT_STEP)
        latest = filter(None, (item.hypothesis, item.next_step))
        facts = [
            *item.symptoms,
            *item.ruled_out,
            *(f for f in facts if f.kind not in told),
            *latest,
        ]
    return "\n".join([heading, *summary, *map(_line, facts)])
