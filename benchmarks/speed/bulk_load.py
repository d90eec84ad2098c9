"""Fills a project quickly. Needs Django set up on the server's database."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path

from django.db import connection, transaction
from django.db.models import Max

from accounts.actor import system_actor
from accounts.models import Project
from accounts.provision import create_key, ensure_project
from benchmarks.speed.copies import add_copies
from benchmarks.speed.corpus import MOST_REAL_FACTS, Story, first_facts, read_stories, vectors_for
from foundation.models import Job
from incidents.models import Status
from incidents.record.actions.numbers import new_incident
from incidents.record.status import set_status
from memory.facts.services import ensure_service
from memory.models import Access, Embedding, Kind, Memory, Origin, Passage
from memory.search.vectors.hnsw import tend_indexes
from memory.search.vectors.jobs import EMBED, adopt_configured_model, texts_to_embed
from memory.search.vectors.storage import store_vectors
from memory.store.changes import begin_change

ORGANISATION = "Benchmark"
KINDS = (
    *(Kind.SYMPTOM, Kind.NOTE, Kind.ROOT_CAUSE, Kind.NOTE, Kind.FIX),
    *(Kind.RULED_OUT, Kind.NOTE, Kind.WARNING_SIGN, Kind.NOTE, Kind.NOTE),
)
FIRST_DAY = datetime(2020, 1, 1, tzinfo=UTC)
BATCH_SIZE = 2000
STORY_INTERVAL = timedelta(hours=4)


def load_project(name: str, size: int, corpus: Sequence[Path], cache: Path) -> None:
    """Give the project `size` facts with vectors, as if compared. A loaded one is left alone.

    Above the real facts, `size` is a multiple of them.
    """
    project = ensure_project(ORGANISATION, name)
    if Embedding.objects.filter(project=project).exists():
        return
    assert not Memory.objects.filter(project=project).exists(), "Half loaded: use a new folder."
    model = adopt_configured_model()
    stories = list(first_facts(read_stories(corpus), min(size, MOST_REAL_FACTS)))
    write_stories(project, stories, keep_jobs=[])
    add_copies(project.pk, (size - 1) // MOST_REAL_FACTS, len(stories) * STORY_INTERVAL)
    texts = texts_to_embed(Passage.objects.filter(project=project).order_by("pk"))
    ids, vectors = list(texts), vectors_for(list(texts.values()), model.name, cache)
    with transaction.atomic():
        for start in range(0, len(ids), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            store_vectors(model, ids[batch], vectors[batch])
    with connection.cursor() as cursor:
        # An index that does not fit is built many times more slowly.
        cursor.execute("SET maintenance_work_mem = '3GB'; SET max_parallel_maintenance_workers = 1")
        tend_indexes()
        cursor.execute("VACUUM ANALYZE")


def queue_for_embedding(name: str, stories: Sequence[Story]) -> list[str]:
    """Write the stories, leaving the worker only their embedding. Returns what it will embed."""
    project = ensure_project(ORGANISATION, name)
    last = Passage.objects.aggregate(last=Max("pk", default=0))["last"]
    with transaction.atomic():
        write_stories(project, stories, keep_jobs=[EMBED])
        return list(texts_to_embed(Passage.objects.filter(pk__gt=last)).values())


def write_stories(project: Project, stories: Iterable[Story], keep_jobs: Sequence[str]) -> None:
    """Through the store, so that revisions and passages are those of any other write."""
    last_job = Job.objects.aggregate(last=Max("pk", default=0))["last"]
    with begin_change(system_actor(project), "import", bulk=True) as change:
        services, facts = {}, []
        for place, story in enumerate(stories):
            if story.service not in services:
                services[story.service] = ensure_service(project, story.service)
            service, day = services[story.service], FIRST_DAY + place * STORY_INTERVAL
            incident = None
            if story.title:
                incident = new_incident(change)
                incident.title, incident.service, incident.occurred_at = story.title, service, day
                set_status(change, incident, Status.RESOLVED)
                change.save_thread(incident)
            origin = Origin.FILED if incident else Origin.WRITTEN
            shared = {"thread": incident, "service": service, "occurred_at": day}
            facts += [
                Memory(text=text, kind=kind, origin=origin, position=n, **shared)
                for n, (text, kind) in enumerate(zip(story.facts, cycle(KINDS)))
            ]
        change.save(*facts)
        Job.objects.filter(pk__gt=last_job).exclude(kind__in=keep_jobs).delete()


def fill_log(name: str, size: int) -> None:
    project = ensure_project(ORGANISATION, name)
    entries = (
        Access(project=project, mode=Access.Mode.SEARCH, operation="recall", query=f"timeout {n}")
        for n in range(size)
    )
    Access.objects.bulk_create(entries, BATCH_SIZE)


def new_key(name: str, scope: str = "write") -> str:
    return create_key(ORGANISATION, name, scope)
