"""Which of a project's passages a search may show. PostgreSQL decides, never the mirror."""

from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from foundation.rows import fetch, id_array
from memory.facts.filters import SCOPE_IDS, FactFilter
from memory.facts.past import revisions_at
from memory.facts.screen import Hidden
from memory.models import Memory, State, Thread, ThreadRevision
from memory.search.vectors.storage import Probe

_OWNED = "SELECT * FROM memory_passage WHERE {owner} IN ({owners})"
# Where there is no probe, its parameters are null and so is the cosine.
_WITH_COSINES = """
    SELECT id, memory_id::text, thread_id::text, kind, text, coalesce((
        SELECT -(vector <#> %s::halfvec) FROM memory_embedding
        WHERE passage_id = visible.id AND model_id = %s
    ), 'NaN'), coalesce((SELECT basis <> 'stated' FROM memory_memory WHERE id = memory_id), false)
    FROM visible WHERE id = ANY(%s)
"""

_NOT_HIDDEN = """
    AND coalesce(thread_id <> ALL(%s::uuid[]), true) AND NOT EXISTS (
        SELECT FROM memory_memory AS fact WHERE id = memory_id AND fact.thread_id = ANY(%s::uuid[])
    )
"""
_IDS_AMONG = "SELECT ARRAY(SELECT id FROM visible WHERE id = ANY(%s))"
# Under a plain LIMIT, the planner would be tempted to walk the whole project.
_FIRST_IDS = ", ids AS MATERIALIZED (SELECT id FROM visible) SELECT ARRAY(TABLE ids LIMIT %s)"
_SELECTIVE = {"service", "topics", "conversation_id", "recent", "awaiting_verification", *SCOPE_IDS}
_OF_SINGLE_FACTS = {"kind", "topics", "awaiting_verification"}

Statement = tuple[str, list[Any]]


class Row(NamedTuple):
    id: int
    # Ids stay text, since few of them are ever needed as UUIDs.
    fact: str | None
    thread: str | None
    kind: str
    text: str
    cosine: float
    # Whether its fact is inferred or confirmed, and so may quote another.
    is_picked: bool


class VisiblePassages:
    def __init__(
        self, project_id: UUID, filters: FactFilter, hidden: Hidden, reworded: UUID | None = None
    ) -> None:
        self._hidden = hidden
        self._project_id, self._as_of, self._reworded = project_id, filters.as_of, reworded
        chosen = filters.chosen().keys()
        self.is_default = not (filters.narrows or filters.of_runbooks) and chosen <= {"as_of"}
        self.may_be_few = filters.of_runbooks or not chosen.isdisjoint(_SELECTIVE)
        self.may_hide_most = not chosen.isdisjoint({"after", "before", *_OF_SINGLE_FACTS})
        self.splits_groups = not chosen.isdisjoint(_OF_SINGLE_FACTS)
        self._owned = (
            _owned_by_default(self._as_of) if self.is_default else _owned(filters, project_id)
        )

    def ids(self, *, among: Iterable[int] | None = None, most: int | None = None) -> list[int]:
        if among is None:
            found = self._select(_FIRST_IDS, most)
        else:
            found = self._select(_IDS_AMONG, id_array(among))
        return list(found[0][0]) if found else []

    def rows(self, passage_ids: Iterable[int], probe: Probe | None) -> list[Row]:
        """Those of the passages that are visible, each with its cosine to the probe, or NaN."""
        compared = (probe.literal, probe.model.pk) if probe else (None, None)
        return list(map(Row._make, self._select(_WITH_COSINES, *compared, id_array(passage_ids))))

    def _select(self, select: str, *more: object) -> list[tuple[Any, ...]]:
        owned, parameters = self._owned
        if not owned:
            return []
        valid = "valid_to IS NULL"
        moments: list[object] = []
        if self._as_of:
            valid = "valid_from <= %s AND (valid_to IS NULL OR valid_to > %s)"
            moments = [self._as_of] * 2
        if self._reworded:
            valid = f"CASE WHEN memory_id = %s THEN valid_to IS NULL ELSE {valid} END"
            moments.insert(0, self._reworded)
        if self._hidden:
            valid += _NOT_HIDDEN
            moments += [id_array(self._hidden)] * 2
        visible = f"SELECT * FROM ({owned}) AS owned WHERE project_id = %s AND {valid}"
        sql = f"WITH visible AS ({visible}) {select}"
        parameters = [*parameters, self._project_id, *moments, *more]
        if self.is_default:
            return fetch(sql, *parameters)
        # The best plan for a filter depends on its values, so it is planned every time.
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())


def _owned_by_default(as_of: datetime | None) -> Statement:
    """The usual search is compiled once. Its only changing parameter is the time."""
    sql, parameters = _compiled_default(is_past=as_of is not None)
    moment = as_of or timezone.now()
    return sql, [moment if isinstance(each, datetime) else each for each in parameters]


@cache
def _compiled_default(*, is_past: bool) -> Statement:
    return _owned(FactFilter(as_of=timezone.now() if is_past else None))


def _owned(filters: FactFilter, project_id: UUID | None = None) -> Statement:
    """The passages of the facts, and the titles of the threads, that pass the filter."""
    parts: list[str] = []
    all_parameters: list[Any] = []
    for owner, owners in (
        ("memory_id", _fact_ids(filters)),
        ("memory_id IS NULL AND thread_id", _thread_ids(filters)),
    ):
        if project_id and filters.service and not (filters.as_of and owner != "memory_id"):
            owners = owners.filter(project=project_id)
        try:
            sql, parameters = owners.query.sql_with_params()
        except EmptyResultSet:
            continue
        parts.append(_OWNED.format(owner=owner, owners=sql))
        all_parameters += parameters
    return " UNION ALL ".join(parts), all_parameters


def _fact_ids(filters: FactFilter) -> QuerySet[Any, Any]:
    wanted = filters.condition(recall=True)
    if filters.as_of is None:
        return Memory.objects.filter(wanted).values("pk")
    return revisions_at(filters.as_of).filter(wanted).values("memory_id")


def _thread_ids(filters: FactFilter) -> QuerySet[Any, Any]:
    if filters.as_of is None:
        wanted = filters.thread_condition()
        threads = Thread.objects.none() if wanted is None else Thread.objects.filter(wanted)
        return threads.values("pk")
    # A title is judged by the state that its thread had then, and by its other fields as now.
    wanted = filters.model_copy(update={"state": list(State)}).thread_condition()
    if wanted is None:
        return Thread.objects.none().values("pk")
    earlier = ThreadRevision.objects.filter(at__lte=filters.as_of)
    later = earlier.filter(thread=OuterRef("thread"), number__gt=OuterRef("number"))
    return earlier.filter(
        ~Exists(later),
        thread__in=Thread.objects.filter(wanted),
        snapshot__state__in=filters.state or [State.CURRENT],
    ).values("thread_id")
