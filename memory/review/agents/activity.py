"""What each key and session has changed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import Count, F, Max, Min, OuterRef, Q, QuerySet, Subquery, Sum, Window
from django.db.models.functions import RowNumber
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.models import ApiKey
from foundation.lookup import find
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Input, Moment, Name, Reply
from memory.facts.screen import hidden_from, hidden_revisions
from memory.models import KeyChange, Revision, State, ThreadRevision

MOST_SHOWN = 5


class Work(Input):
    """Some of the changes that were made with keys."""

    key_id: UUID | None = None
    session_id: Name | None = None
    after: Moment | None = None
    large_deletion: bool = Field(False, description="Only those of an unanswered large deletion.")


class WorkQuery(Work, Paging):
    pass


class ChangedFact(Reply):
    memory_id: UUID
    kind: str
    state: State
    memory: str
    before: str | None = Field(description="Its text before the change; null if this made it.")


class KeyChangeOut(Reply):
    id: UUID
    at: datetime
    operation: str
    key_id: UUID
    key_name: str
    session_id: str
    removed: int = Field(description="How many facts it deleted or archived.")
    status: Literal["stands", "undoing", "undone"]
    undone_by: str
    stayed: int = Field(description="What undoing left, since someone else had changed it.")
    incidents: list[str]
    fact_count: int
    facts: list[ChangedFact] = Field(description=f"The first {MOST_SHOWN}.")


class KeyActivity(Reply):
    key_id: UUID
    key_name: str
    changes: int
    sessions: int
    removed: int
    first_at: datetime
    last_at: datetime


def changes_in(actor: Actor, work: Work) -> QuerySet[KeyChange]:
    actor.require(Right.LEAD)
    changes = KeyChange.objects.filter(project=actor.project)
    if hidden := hidden_from(actor):
        of_facts = Revision.objects.filter(hidden_revisions(hidden)).values("change_id")
        of_threads = ThreadRevision.objects.filter(thread__in=hidden).values("change_id")
        changes = changes.exclude(Q(pk__in=of_facts) | Q(pk__in=of_threads))
    wanted = {
        "key": work.key_id and find_key(actor, work.key_id),
        "session_id": work.session_id,
        "at__gte": work.after,
        "announced": work.large_deletion,
    }
    return changes.filter(**{name: value for name, value in wanted.items() if value})


def find_key(actor: Actor, key_id: UUID) -> ApiKey:
    return find(actor.project.keys.all(), key_id, "key")


def list_changes(actor: Actor, query: WorkQuery) -> Page[KeyChangeOut]:
    changes = changes_in(actor, query).select_related("key").order_by("-at")
    return paginate(changes, query, _present)


def by_key(actor: Actor, work: Work) -> list[KeyActivity]:
    """Of the changes that stand; the key that was used last comes first."""
    keys = changes_in(actor, work).filter(undo_id=None).values("key_id", key_name=F("key__name"))
    rows = keys.annotate(
        changes=Count("pk"),
        sessions=Count("session_id", distinct=True, filter=~Q(session_id="")),
        total=Sum("removed"),
        first_at=Min("at"),
        last_at=Max("at"),
    )
    return [KeyActivity(**row, removed=row["total"]) for row in rows.order_by("-last_at")]


def large_deletions(actor: Actor) -> list[KeyActivity]:
    return by_key(actor, Work(large_deletion=True))


def _present(changes: Sequence[KeyChange]) -> list[KeyChangeOut]:
    ids = [change.pk for change in changes]
    facts: dict[UUID, list[Any]] = defaultdict(list)
    for revision in _first_facts(ids):
        facts[revision.change_id].append(revision)
    incidents = defaultdict(list)
    named = ThreadRevision.objects.filter(change_id__in=ids).exclude(thread__label="")
    for change_id, label in named.values_list("change_id", "thread__label").distinct():
        incidents[change_id].append(label)
    return [
        KeyChangeOut.model_validate(
            vars(change)
            | {
                "key_name": change.key.name,
                "status": _status_of(change),
                "incidents": sorted(incidents[change.pk]),
                "fact_count": next((each.total for each in facts[change.pk]), 0),
                "facts": [vars(each) | {"memory": each.text} for each in facts[change.pk]],
            }
        )
        for change in changes
    ]


def _status_of(change: KeyChange) -> str:
    if change.undone_at:
        return "undone"
    return "undoing" if change.undo_id else "stands"


def _first_facts(change_ids: list[UUID]) -> QuerySet[Any]:
    """Each as the change left it."""
    made = Revision.objects.filter(change_id__in=change_ids)
    last = made.order_by("change_id", "memory_id", "-number").distinct("change_id", "memory_id")
    earlier = Revision.objects.filter(memory=OuterRef("memory"), at__lt=OuterRef("at"))
    return (
        Revision.objects.filter(pk__in=last.values("pk"))
        .annotate(
            place=Window(RowNumber(), partition_by="change_id", order_by="pk"),
            total=Window(Count("pk"), partition_by="change_id"),
            before=Subquery(earlier.order_by("-number").values("text")[:1]),
        )
        .filter(place__lte=MOST_SHOWN)
        .order_by("pk")
    )
