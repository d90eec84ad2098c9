import numpy as np
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.provision import ensure_project
from memory.models import EmbeddingModel, Passage
from memory.search.encoders.base import unit_length
from memory.search.vectors.hnsw import existing_indexes, index_name, tend_indexes
from memory.search.vectors.storage import Probe, nearest_passages, store_vectors

DIMENSIONS = 48


def test_the_index_keeps_the_exact_top_ten_and_spares_small_searches(project, settings):
    random = np.random.default_rng(7)
    centres = random.normal(size=(40, DIMENSIONS))
    model = EmbeddingModel.objects.create(name="clustered noise", dimensions=DIMENSIONS)

    def scatter(count):
        around = centres[random.integers(len(centres), size=count)]
        return unit_length(around + random.normal(size=(count, DIMENSIONS)))

    def fill(owner, count):
        passages = Passage.objects.bulk_create(
            Passage(project=owner, text="x", valid_from=owner.created_at) for _ in range(count)
        )
        ids, vectors = np.array([passage.pk for passage in passages]), scatter(count)
        store_vectors(model, ids.tolist(), vectors)
        return ids, vectors

    def kept(owner, ids, vectors, among=None):
        shares = []
        for query in scatter(30):
            found = nearest_passages(Probe(model, query), owner.pk, 10, among)
            shares.append(len(found.keys() & set(ids[np.argsort(vectors @ query)[-10:]])) / 10)
        return np.mean(shares)

    small = ensure_project("Acme", "small")
    (ids, vectors), few = fill(project, 6000), fill(small, 40)
    settings.EXACT_SEARCH_BELOW = 1000
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; ANALYZE memory_embedding")
    tend_indexes()
    assert existing_indexes() == {index_name(model.pk, project.pk): True}

    with CaptureQueriesContext(connection) as queries:
        assert kept(project, ids, vectors) >= 0.98
    with connection.cursor() as cursor:
        cursor.execute("EXPLAIN " + queries[0]["sql"].rpartition(";")[2])
        assert index_name(model.pk, project.pk) in str(cursor.fetchall())
    assert kept(small, *few) >= 0.98
    assert kept(project, ids[::100], vectors[::100], among=ids[::100].tolist()) >= 0.98

    settings.EXACT_SEARCH_BELOW = 10_000
    tend_indexes()
    assert existing_indexes() == {}
