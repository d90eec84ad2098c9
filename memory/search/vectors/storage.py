"""Reading and writing vectors. Plain SQL, since the ORM would cost more than these queries do."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

from foundation.rows import id_array
from memory.models import EmbeddingModel, Passage
from memory.search.encoders import Vectors

# pgvector's bound on `hnsw.ef_search`, and so on the rows that one index scan gives.
MOST_FROM_INDEX = 1000
# pgvector's default of 40 misses much. The speed benchmark checks what these keep of an exact scan.
LEAST_SEARCH_WIDTH = 100
WIDTH_PER_ROOT_OF_SIZE = 0.75
# At a million vectors, twice this costs twice the time and finds no more.
MOST_SEARCH_WIDTH = 400


class Probe:
    """A vector to search with, and the model whose vectors it can be compared to."""

    def __init__(self, model: EmbeddingModel, vector: Vectors) -> None:
        self.model = model
        self.vector = vector
        self.literal = literal(vector)


def literal(vector: Vectors) -> str:
    return "[" + ("%.5f," * len(vector))[:-1] % tuple(vector.tolist()) + "]"


def indexed_column(model: EmbeddingModel) -> str:
    """The expression that HNSW indexes are built on: they need a fixed number of dimensions."""
    return f"(vector::halfvec({model.dimensions:d}))"


def store_vectors(model: EmbeddingModel, passage_ids: Sequence[int], vectors: Vectors) -> None:
    """Passages purged meanwhile get no vector: the row lock waits for a purge in progress."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO memory_embedding (passage_id, model_id, project_id, vector)
            SELECT id, %s, project_id, given.vector::halfvec
            FROM unnest(%s::bigint[], %s::text[]) AS given (id, vector)
            JOIN memory_passage USING (id)
            WHERE valid_to IS NULL OR text <> ''
            ORDER BY id FOR SHARE OF memory_passage
            ON CONFLICT (passage_id, model_id) DO UPDATE SET vector = excluded.vector
            """,
            [model.pk, list(passage_ids), [literal(vector) for vector in vectors]],
        )


def nearest_passages(
    probe: Probe,
    project_id: UUID,
    limit: int,
    among: Sequence[int] | None = None,
    size: int = 100_000,
) -> dict[int, float]:
    """Passage id -> cosine, nearest first.

    Approximate only where the project has an HNSW index and nothing narrows the search. A filter
    applied after an index scan loses rows, so `among` is always scanned exactly. `size` is about
    how many vectors the project has: a larger index must be searched more widely.
    """
    exact = among is not None or limit > MOST_FROM_INDEX
    narrowing = "" if among is None else f"AND passage_id = ANY('{id_array(among)}')"
    for_size = min(int(WIDTH_PER_ROOT_OF_SIZE * size**0.5), MOST_SEARCH_WIDTH)
    width = min(max(limit, LEAST_SEARCH_WIDTH, for_size), MOST_FROM_INDEX)
    column = "vector" if exact else indexed_column(probe.model)
    with connection.cursor() as cursor:
        # Sent together, the two statements share a transaction, which ends the setting.
        cursor.execute(
            f"""
            SELECT set_config('hnsw.ef_search', %s, true);
            SELECT passage_id, {column} <#> %s AS distance
            FROM memory_embedding WHERE project_id = %s AND model_id = %s {narrowing}
            ORDER BY distance LIMIT %s
            """,
            [str(width), probe.literal, project_id, probe.model.pk, limit],
        )
        cursor.nextset()
        return {passage_id: -distance for passage_id, distance in cursor.fetchall()}


def mean_vectors(
    model: EmbeddingModel, passages: QuerySet[Passage], owner: str
) -> dict[UUID, Vectors]:
    """The mean direction of the passages of each `owner`, which is a column of Passage."""
    try:
        subquery, parameters = passages.values_list("pk", owner).query.sql_with_params()
    except EmptyResultSet:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT owner, vector_send(l2_normalize(avg(vector::vector)))
            FROM ({subquery}) AS chosen (passage_id, owner) JOIN memory_embedding USING (passage_id)
            WHERE model_id = %s GROUP BY owner
            """,
            [*parameters, model.pk],
        )
        # The binary form is a four-byte header, then big-endian floats.
        return {
            owner_id: np.frombuffer(packed, ">f4", offset=4).astype(np.float32)
            for owner_id, packed in cursor.fetchall()
        }
