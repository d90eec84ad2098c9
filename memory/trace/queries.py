"""Reads the access log: who was told what, and when."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.conf import settings
from django.db.models import Count, Max, Min, Q, QuerySet
from django.db.models.fields.json import KT
from pydantic import Field

from accounts.actor import Actor
from foundation.errors import NotFound
from foundation.lookup import find
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Moment, Name, Reply
from memory.access_log import MEM0_FILTER
from memory.facts.screen import entries_about, hidden_from
from memory.models import Access, Feedback, Revision, State, Thread, ThreadRevision

# A bulk write can touch a whole project; its entry shows this many facts, and as many incidents.
MOST_SHOWN = 200


class AccessQuery(Paging):
    actor: Name | None = None
    session_id: Name | None = None
    tool_call_id: Name | None = None
    memory_id: UUID | None = None
    mode: Access.Mode | None = None
    recommendation: Name | None = None
    after: Moment | None = None
    before: Moment | None = None
    order: Literal["newest", "oldest"] = "newest"


class AccessOut(Reply):
    id: UUID
    at: datetime
    mode: str
    operation: str
    actor_name: str
    channel: str
    session_id: str
    tool_call_id: str
    query: str
    filters: dict[str, Any]
    recommendation: str
    memory_ids: list[UUID]
    thread_ids: list[UUID]

    @property
    def filters_in_words(self) -> list[str]:
        named = {MEM0_FILTER: "mem0 filter"}
        return [f"{named.get(key, key)}: {as_written(each)}" for key, each in self.filters.items()]


class ServedFact(Reply):
    """A fact in the words that it had when it was served or written."""

    memory_id: UUID
    revision: int
    kind: str
    memory: str
    evidence: str
    incident: str | None
    # Null for an entry that came along with its incident.
    rank: int | None
    score: float | None
    withheld: bool
    feedback: list[str]


class ServedIncident(Reply):
    """An incident under the title that it had when it was served or written."""

    incident_id: UUID
    label: str
    title: str
    # Null outside a search.
    rank: int | None
    score: float | None
    weak: bool
    withheld: bool = Field(description="None of its facts was delivered.")
    deleted: bool = Field(description="It is deleted now.")

    @property
    def number(self) -> int:
        return int(self.label.removeprefix("INC-"))


class AccessDetail(AccessOut):
    incidents: list[ServedIncident]
    facts: list[ServedFact]
    delivered_text: str


class SessionOut(Reply):
    session_id: str
    actor_name: str
    started_at: datetime
    ended_at: datetime
    searches: int
    writes: int


def as_written(value: Any) -> str:
    """A filter's value. Nested ones stay JSON, whose brackets say what an OR spans."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def accesses_of(actor: Actor) -> QuerySet[Access]:
    """An entry that has to do with a hidden incident is left out whole, query and all."""
    log = Access.objects.filter(project=actor.project)
    if not (hidden := hidden_from(actor)):
        return log
    return log.exclude(entries_about(hidden))


def filter_accesses(actor: Actor, query: AccessQuery) -> QuerySet[Access]:
    conditions = {
        "actor_name__iexact": query.actor,
        "session_id": query.session_id,
        "tool_call_id": query.tool_call_id,
        "memory_ids__contains": query.memory_id and [query.memory_id],
        "mode": query.mode,
        "recommendation": query.recommendation,
        "at__gte": query.after,
        "at__lt": query.before,
    }
    found = accesses_of(actor).filter(**{k: v for k, v in conditions.items() if v}).order_by("at")
    return found.reverse() if query.order == "newest" else found


def list_accesses(actor: Actor, query: AccessQuery) -> Page[AccessOut]:
    rows = filter_accesses(actor, query)
    return paginate(rows, query, lambda shown: [AccessOut.model_validate(row) for row in shown])


def get_access(actor: Actor, access_id: UUID) -> AccessDetail:
    return detail([find(accesses_of(actor), access_id, "access")])[0]


def list_sessions(actor: Actor, paging: Paging) -> Page[SessionOut]:
    sessions = (
        accesses_of(actor)
        .exclude(session_id="")
        .values("session_id")
        .annotate(
            started_at=Min("at"),
            ended_at=Max("at"),
            who=Max("actor_name"),
            searches=Count("pk", filter=Q(mode=Access.Mode.SEARCH)),
            writes=Count("pk", filter=Q(mode=Access.Mode.WRITE)),
        )
        .order_by("-ended_at")
    )
    return paginate(
        sessions, paging, lambda rows: [SessionOut(**row, actor_name=row["who"]) for row in rows]
    )


def session_accesses(actor: Actor, session_id: str) -> QuerySet[Access]:
    steps = accesses_of(actor).filter(session_id=session_id).order_by("at")
    if not steps.exists():
        raise NotFound("No such session.")
    return steps


def get_session(actor: Actor, session_id: str, paging: Paging) -> Page[AccessDetail]:
    """A session's reads and writes in order."""
    return paginate(session_accesses(actor, session_id), paging, detail)


def detail(accesses: Sequence[Access]) -> list[AccessDetail]:
    served = {
        access.pk: list(zip(access.memory_ids, access.revisions, strict=True))[:MOST_SHOWN]
        for access in accesses
    }
    pairs = {pair for each in served.values() for pair in each}
    # A search of all one's projects also served facts that this log's readers may not see.
    rows = Revision.objects.filter(
        project__in={access.project_id for access in accesses},
        memory__in={fact for fact, _ in pairs},
        number__in={number for _, number in pairs},
    )
    revisions = {(row.memory_id, row.number): row for row in rows.select_related("thread")}
    feedback = list(Feedback.objects.filter(recall_id__in=served).order_by("at"))
    incidents = _NamedIncidents(accesses)
    return [
        AccessDetail(
            **vars(AccessOut.model_validate(access)),
            delivered_text=access.delivered_text,
            incidents=incidents.of(
                access, [revisions[pair] for pair in served[access.pk] if pair in revisions]
            ),
            facts=[
                _served(access, revisions[pair], feedback)
                for pair in served[access.pk]
                if pair in revisions
            ],
        )
        for access in accesses
    ]


class _NamedIncidents:
    """The incidents that some entries of the log name, with every title that they have had."""

    def __init__(self, accesses: Sequence[Access]) -> None:
        named = Thread.objects.filter(
            project__in={access.project_id for access in accesses},
            pk__in={pk for access in accesses for pk in access.thread_ids[:MOST_SHOWN]},
        )
        self._now = named.exclude(label="").only("label", "title", "state").in_bulk()
        self._titles: dict[UUID, list[tuple[datetime, str]]] = defaultdict(list)
        earlier = ThreadRevision.objects.filter(thread__in=list(self._now)).order_by("-number")
        for pk, at, title in earlier.values_list("thread", "at", KT("snapshot__title")):
            self._titles[pk].append((at, title))

    def of(self, access: Access, facts: Sequence[Revision]) -> list[ServedIncident]:
        named = (self._now.get(pk) for pk in access.thread_ids[:MOST_SHOWN])
        return [self._served(access, thread, facts) for thread in named if thread]

    def _served(self, access: Access, thread: Thread, facts: Sequence[Revision]) -> ServedIncident:
        place, score = placing(access, "threads", thread.pk) or (None, None)
        moment = moment_seen(access)
        own = {fact.memory_id for fact in facts if fact.thread_id == thread.pk}
        return ServedIncident(
            incident_id=thread.pk,
            label=thread.label,
            title=next((was for at, was in self._titles[thread.pk] if at <= moment), thread.title),
            rank=place,
            score=score,
            weak=score is not None and score < settings.WEAK_MATCH,
            withheld=bool(own) and own.issubset(access.withheld_ids),
            deleted=thread.state == State.DELETED,
        )


def moment_seen(access: Access) -> datetime:
    """The time of the memory that it read: its own, or the earlier one that it asked for."""
    asked = access.filters.get("as_of")
    return min(access.at, datetime.fromisoformat(asked)) if asked else access.at


def placing(access: Access, level: str, item_id: UUID | None) -> tuple[int, float] | None:
    """The rank (from 1) and score that a search gave one of its `facts` or `threads`."""
    for place, (ranked_id, score) in enumerate(access.ranking.get(level, []), start=1):
        if ranked_id == str(item_id):
            return place, score
    return None


def _served(access: Access, revision: Revision, feedback: list[Feedback]) -> ServedFact:
    place, score = placing(access, "facts", revision.memory_id) or (None, None)
    mine = (access.pk, revision.memory_id)
    return ServedFact(
        memory_id=revision.memory_id,
        revision=revision.number,
        kind=revision.kind,
        memory=revision.text,
        evidence=revision.evidence,
        incident=(revision.thread.label or None) if revision.thread else None,
        rank=place,
        score=score,
        withheld=revision.memory_id in access.withheld_ids,
        feedback=[each.verdict for each in feedback if (each.recall_id, each.memory_id) == mine],
    )
