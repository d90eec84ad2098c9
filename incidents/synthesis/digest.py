"""What an experienced teammate would tell you about a service or a subject."""

from collections import Counter
from typing import Annotated, Literal, Self
from uuid import UUID

from django.db.models import Case, Q, QuerySet, When
from pydantic import AliasChoices, Field, model_validator

from accounts.actor import Actor
from foundation.durations import Duration
from foundation.schema import Input, Name, Reply, Text, within
from incidents.models import Incident
from incidents.recall.matches import is_weak
from incidents.recall.problems import problems_among
from incidents.recall.statements import Said, Statements, once_each, said_by, said_in, summarised_in
from incidents.record.queries import incidents_of
from incidents.record.replies import IncidentBrief, Presenter
from incidents.synthesis import digest_text
from incidents.synthesis.digest_text import Section
from memory.access_log import log_read
from memory.facts.filters import FactFilter
from memory.facts.queries import facts_of, threads_of
from memory.facts.services import find_service, service_named_in
from memory.facts.topics import Topics
from memory.models import Kind, Memory, Origin, Service, State
from memory.search.engine import rank

Format = Literal["structured", "narrative", "timeline", "status-report"]

_HITS_READ = 30
_MOST_INCIDENTS = 50
_MOST_COUNTED = 500
_SECTIONS: dict[str, tuple[Kind, ...]] = {
    "Root causes": (Kind.ROOT_CAUSE,),
    "Fixes": (Kind.FIX,),
    "Warning signs": (Kind.WARNING_SIGN,),
    "Gotchas": (Kind.GOTCHA,),
    "Decisions": (Kind.DECISION,),
    "Constraints": (Kind.CONSTRAINT,),
    "Dead ends": (Kind.RULED_OUT,),
    "Open questions": (Kind.HYPOTHESIS, Kind.NEXT_STEP),
    "Notes": (Kind.NOTE,),
}


class DigestRequest(Input):
    query: Annotated[Text, within("MAX_QUERY_BYTES")] | None = None
    service: Name | None = None
    format: Format = Field("structured", validation_alias=AliasChoices("format", "digest_format"))
    recent: Duration | None = None
    topics: Topics = []
    exclude_topics: Topics = []
    max_sources: int = Field(100, ge=1, le=1000)

    @model_validator(mode="after")
    def _has_subject(self) -> Self:
        if not (self.query or self.service):
            raise ValueError("send a query or a service")
        return self


class Digest(Reply):
    # For reporting what was delivered or used.
    recall_id: UUID
    subject: str
    service: str | None
    format: str
    text: str
    sections: list[Section]
    # Oldest first.
    incidents: list[IncidentBrief]
    # How many more there are, from before these.
    earlier_incidents: int
    source_count: int
    # Facts that belong here but are beyond `max_sources`.
    left_out: int


def digest(actor: Actor, request: DigestRequest) -> Digest:
    filters = FactFilter(**request.model_dump(include={"recent", "topics", "exclude_topics"}))
    service, in_scope, threads, relevant = _scope(actor, request, filters)
    matching = facts_of(actor).filter(in_scope, filters.condition(recall=True))
    facts, total = _sources(matching, relevant, request.max_sources)
    incidents = incidents_of(actor).filter(threads, filters.thread_condition() or Q())
    counted = list(incidents.defer("filed_text").order_by("-occurred_at")[:_MOST_COUNTED])
    shown = counted[:_MOST_INCIDENTS][::-1]
    presenter = Presenter.of(facts, counted)
    said = _said(facts, shown, presenter, request)
    sources = {each.fact for each in said}
    sections = _sections(said, counted, presenter)
    briefs = [presenter.brief(incident) for incident in shown]
    everything = incidents.count() if len(counted) == _MOST_COUNTED else len(counted)
    earlier = everything - len(shown)
    subject = service.name if service else request.service or request.query or ""
    note = f"\n\nCounts cover the latest {len(counted)}." if everything > len(counted) else ""
    access = log_read(
        actor,
        "digest",
        dict.fromkeys(each.fact for each in said),
        threads=[incident.pk for incident in shown],
        query=request.query or "",
        filters=request.model_dump(exclude={"query"}, exclude_defaults=True),
    )
    return Digest(
        recall_id=access.pk,
        subject=subject,
        service=service.name if service else None,
        format=request.format,
        text=digest_text.write(request.format, subject, sections, briefs, earlier) + note,
        sections=sections,
        incidents=briefs,
        earlier_incidents=earlier,
        source_count=len(sources),
        left_out=total - len(facts),
    )


def _sections(said: list[Said], counted: list[Incident], presenter: Presenter) -> list[Section]:
    """What the sources say, counted over more incidents than are listed, as Patterns counts it."""
    current = [each.pk for each in counted if each.state == State.CURRENT]
    everything = said_in({pk: presenter.summary(pk) for pk in current}, presenter)
    place = {(each.fact.pk, each.kind): number for number, each in enumerate(said)}
    everything = once_each([*everything, *said])
    everything.sort(key=lambda each: place.get((each.fact.pk, each.kind), len(place)))
    statements = Statements(everything, presenter, problems_among(current).causes)
    sections = [
        Section(
            title=title,
            statements=[
                statements.statement(group, out_of=0)
                for group in statements.groups(everything, *kinds)
                if any((each.fact.pk, each.kind) in place for each in group)
            ],
        )
        for title, kinds in _SECTIONS.items()
    ]
    return [section for section in sections if section.statements]


def _said(
    facts: list[Memory], incidents: list[Incident], presenter: Presenter, request: DigestRequest
) -> list[Said]:
    """Summaries first. One that quotes a further fact joins them if there is room and no filter."""
    summaries = {each.pk: presenter.summary(each.pk) for each in reversed(incidents)}
    room = 0 if request.topics or request.exclude_topics else request.max_sources - len(facts)
    sources, leading = set(facts), []
    for each in summarised_in(summaries, presenter):
        if each.fact not in sources and each.fact.kind != each.kind and room > 0:
            sources.add(each.fact)
            room -= 1
        if each.fact in sources:
            leading.append(each)
    # What matches a query best stays first.
    place = {fact: number for number, fact in enumerate(facts)} if request.query else {}
    said = once_each([*leading, *said_by(facts, presenter)])
    return sorted(said, key=lambda each: place.get(each.fact, len(place)))


def _scope(
    actor: Actor, request: DigestRequest, filters: FactFilter
) -> tuple[Service | None, Q, Q, list[UUID]]:
    """The service, conditions for its facts and its incidents, and the facts that match best."""
    if request.service:
        service = find_service(actor.project, request.service)
        if service is None:
            return None, Q(pk=None), Q(pk=None), []
    else:
        service = service_named_in(actor.project, request.query or "")
    if not request.query:
        return service, Q(service=service), Q(service=service), []
    within_service = filters.model_copy(update={"service": service and service.name})
    ranking = rank(actor, request.query, within_service, _HITS_READ)
    facts = [hit for hit in ranking.facts if service or not is_weak(hit.score)]
    threads = {hit.thread_id: hit.score for hit in ranking.threads if not is_weak(hit.score)}
    relevant = [hit.fact.pk for hit in facts]
    if service is None:
        votes: Counter[Service | None] = Counter()
        for thread in threads_of(actor).filter(pk__in=threads).defer("filed_text"):
            votes[thread.service] += round(threads[thread.pk] ** 4 * 1000)
        for hit in (hit for hit in facts if hit.fact.thread_id is None):
            votes[hit.fact.service] += round(hit.score**4 * 1000)
        service = votes.most_common(1)[0][0] if votes else None
    if service:
        return service, Q(service=service), Q(service=service), relevant
    about_it = Q(pk__in=relevant) | Q(thread__in=threads)
    return None, about_it & Q(service=None), Q(pk__in=threads, service=None), relevant


def _sources(facts: QuerySet[Memory], relevant: list[UUID], most: int) -> tuple[list[Memory], int]:
    """The best matches, then standing advice, then the latest. Prose only where it matches."""
    facts = facts.exclude(kind=Kind.SYMPTOM).exclude(kind=Kind.NEXT_STEP, thread__is_open=False)
    facts = facts.filter(~Q(origin=Origin.PROSE) | Q(pk__in=relevant[:3]))
    precedence = Case(
        *(When(pk=pk, then=place) for place, pk in enumerate(relevant)),
        When(kind__in=[Kind.DECISION, Kind.GOTCHA, Kind.CONSTRAINT], then=_HITS_READ),
        default=_HITS_READ + 1,
    )
    return list(facts.order_by(precedence, "-occurred_at", "position")[:most]), facts.count()
