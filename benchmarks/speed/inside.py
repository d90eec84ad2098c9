"""Measurements that reach into the database. Needs Django set up on the server's."""

from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

from django.conf import settings

from accounts.actor import system_actor
from accounts.provision import ensure_project
from benchmarks.speed.bulk_load import ORGANISATION
from foundation.models import Job
from memory.facts.filters import FactFilter
from memory.models import Embedding
from memory.search.engine import rank
from memory.search.vectors import storage
from memory.search.vectors.active_model import serving_model

TOP = 10


def kept_of_nearest(name: str, queries: Sequence[str]) -> float:
    """The percentage of the ten nearest vectors that the search, as served, finds."""
    project, serving = ensure_project(ORGANISATION, name), serving_model()
    assert serving is not None
    probes = [storage.Probe(serving[0], serving[1].encode_query(query)) for query in queries]
    size = Embedding.objects.filter(project=project).count()
    return _kept(lambda p: list(storage.nearest_passages(p, project.pk, TOP, size=size)), probes)


def kept_of_results(name: str, queries: Sequence[str], filters: dict[str, Any]) -> float:
    """The same for the ten best facts, against a search that filters first and scans exactly."""
    project = ensure_project(ORGANISATION, name)

    def search(query: str) -> list[Any]:
        return [
            hit.fact.pk
            for hit in rank(system_actor(project), query, FactFilter(**filters), TOP).facts
        ]

    return _kept(search, queries)


def _kept(search: Callable[[Any], list[Any]], questions: Sequence[Any]) -> float:
    served = [set(search(question)) for question in questions]
    with patch.object(storage, "indexed_column", return_value="vector"):  # No index is on it.
        exact = [set(search(question)) for question in questions]
    kept = sum(len(found & right) for found, right in zip(served, exact, strict=True))
    return 100 * kept / sum(map(len, exact))


def is_embedded(fact_id: str) -> bool:
    return Embedding.objects.filter(passage__memory_id=fact_id).exists()


def jobs_owed() -> int:
    return Job.objects.filter(failed_at=None).count()


def drop_jobs() -> None:
    Job.objects.all().delete()


def model_name() -> str:
    return str(settings.EMBEDDING_MODEL)
