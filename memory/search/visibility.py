"""Which of a project's passages a search may show. PostgreSQL decides, never the mirror."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet

from memory.models import Memory, State, Thread, ThreadRevision
from memory.search.vectors.storage import Probe, id_array
from memory.store.filters import FactFilter
from memory.store.past import revisions_at

_PASSAGES = """
    SELECT id, memory_id, thread_id, kind, text FROM memory_passage
    WHERE project_id = %s AND {owned} IN ({owners}) AND {valid}
"""


class Row(NamedTuple):
    id: int
    # Ids stay text, since few of them are ever needed as UUIDs.
    fact: str | None
    thread: str | None
    kind: str
    text: str
    cosine: float


class VisiblePassages:
    def __init__(self, project_id: UUID, filters: FactFilter) -> None:
        as_of = filters.as_of
        valid = "valid_to IS NULL"
        if as_of:
            valid = "valid_from <= %s AND (valid_to IS NULL OR valid_to > %s)"
        parts: list[str] = []
        self._parameters: list[Any] = []
        for owned, owners in (
            ("memory_id", _fact_ids(project_id, filters)),
            ("memory_id IS NULL AND thread_id", _thread_ids(project_id, filters)),
        ):
            try:
                sql, parameters = owners.query.sql_with_params()
            except EmptyResultSet:
                continue
            parts.append(_PASSAGES.format(owned=owned, owners=sql, valid=valid))
            self._parameters += [project_id, *parameters, *([as_of, as_of] if as_of else [])]
        self._sql = " UNION ALL ".join(parts)

    def ids(self) -> list[int]:
        rows = self._fetch("SELECT id FROM visible", [])
        return [passage_id for (passage_id,) in rows]

    def rows(self, passage_ids: Iterable[int], probe: Probe | None) -> list[Row]:
        """Those of the passages that are visible, each with its cosine to the probe, or NaN."""
        rows = self._fetch(
            f"""
            SELECT id, memory_id::text, thread_id::text, kind, text, coalesce((
                SELECT -(vector <#> %s) FROM memory_embedding
                WHERE passage_id = visible.id AND model_id = %s
            ), 'NaN')
            FROM visible WHERE id = ANY({id_array(passage_ids)})
            """,
            [probe.literal, probe.model.pk] if probe else [None, None],
        )
        return [Row(*row) for row in rows]

    def _fetch(self, select: str, parameters: list[Any]) -> list[tuple[Any, ...]]:
        if not self._sql:
            return []
        with connection.cursor() as cursor:
            cursor.execute(f"WITH visible AS ({self._sql}) {select}", self._parameters + parameters)
            return list(cursor.fetchall())


def _fact_ids(project_id: UUID, filters: FactFilter) -> QuerySet[Any, Any]:
    wanted = filters.condition(recall=True)
    if filters.as_of is None:
        return Memory.objects.filter(wanted).values("pk")
    return revisions_at(filters.as_of).filter(wanted, project_id=project_id).values("memory_id")


def _thread_ids(project_id: UUID, filters: FactFilter) -> QuerySet[Any, Any]:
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
        thread__in=Thread.objects.filter(wanted, project_id=project_id),
        snapshot__state__in=filters.state or [State.CURRENT],
    ).values("thread_id")
