"""Each process's copy of the keyword index must see exactly what is committed."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memory.models import Passage
from memory.search.keywords import mirror
from memory.search.keywords.mirror import current_corpus


@pytest.mark.django_db(transaction=True)
def test_a_write_that_commits_after_a_later_one_is_not_missed(project, crowd):
    written, may_commit = threading.Event(), threading.Event()
    (owner,) = crowd(["first"])

    def write_slowly():
        with transaction.atomic():
            Passage.objects.create(
                project=project, memory=owner, terms="slow", valid_from=timezone.now()
            )
            written.set()
            may_commit.wait(30)
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(write_slowly)
        assert written.wait(30)
        crowd(["quick"])
        assert set(current_corpus(project.pk)) == {"first", "quick"}
        may_commit.set()
        slow.result()
    assert set(current_corpus(project.pk)) == {"first", "quick", "slow"}


def test_what_was_read_and_then_rolled_back_is_forgotten(project, crowd):
    crowd(["kept"])
    with transaction.atomic():
        crowd(["undone"])
        assert set(current_corpus(project.pk)) == {"kept", "undon"}
        transaction.set_rollback(True)
    assert set(current_corpus(project.pk)) == {"kept"}


def test_a_project_dropped_from_memory_is_read_again(project, outsider, crowd, monkeypatch):
    monkeypatch.setattr(mirror, "MOST_PASSAGES_IN_MEMORY", 1)
    crowd(["redis down", "redis slow"])
    first = current_corpus(project.pk)
    for text in ("one", "two", "three"):
        outsider.add(text)
    for _ in range(2):
        current_corpus(outsider.project.pk)
    assert project.pk not in mirror._mirrors
    assert dict(current_corpus(project.pk)) == dict(first)
    assert {"redi", "down", "slow"} <= set(first)
