"""Format 1 kept a fix's track record only as lists of threads. A migration calls this, so it may
use no more of the models than format 2 has.
"""

from typing import Any
from uuid import UUID

from django.db.models import Q


def record_reuses(apps: Any, project_id: UUID) -> None:
    """Give each listed thread the Reuse that it rests on: an attempt's, or else a closeout's."""
    Reuse = apps.get_model("memory.Reuse")
    attempts = apps.get_model("incidents.Attempt").objects.filter(project=project_id)
    reuses = [
        Reuse(
            project_id=project_id,
            fix_id=attempt.reused_fix_id,
            thread_id=attempt.incident_id,
            entry_id=attempt.fix_id,
            worked={"resolved": True, "failed": False}.get(attempt.outcome),
        )
        for attempt in attempts.exclude(reused_fix=None).exclude(fix=None)
    ]
    by_attempt = {(reuse.fix_id, reuse.thread_id, reuse.worked) for reuse in reuses}
    threads = apps.get_model("memory.Thread").objects.filter(project=project_id)
    known = set(threads.values_list("pk", flat=True))
    facts = apps.get_model("memory.Memory").objects.filter(project=project_id)
    for fix in facts.exclude(Q(worked_in=[]) & Q(failed_in=[])):
        # In order, so that a thread's later verdict takes the place of its earlier one.
        verdicts = {
            thread: (worked, revision)
            for thread, worked, revision in _verdicts(fix)
            if thread in known and (fix.pk, thread, worked) not in by_attempt
        }
        for thread, (worked, revision) in verdicts.items():
            reuses.append(
                Reuse(project_id=project_id, fix_id=fix.pk, thread_id=thread, worked=worked)
            )
            _journal(apps, reuses[-1], revision)
    Reuse.objects.bulk_create(reuses, batch_size=1000, ignore_conflicts=True)


def _verdicts(fix: Any) -> list[tuple[UUID, bool, Any]]:
    """Each verdict that stands, with the revision that brought it."""
    found = []
    earlier: set[tuple[UUID, bool]] = set()
    for revision in fix.revisions.order_by("number"):
        listed = _listed(revision)
        found += [(*verdict, revision) for verdict in (listed - earlier) & _listed(fix)]
        earlier = listed
    return found


def _listed(fix: Any) -> set[tuple[UUID, bool]]:
    return {(each, True) for each in fix.worked_in} | {(each, False) for each in fix.failed_in}


def _journal(apps: Any, reuse: Any, revision: Any) -> None:
    """So that undoing the change that gave the verdict still takes it back."""
    apps.get_model("memory.RowRevision").objects.create(
        project_id=reuse.project_id,
        change_id=revision.change_id,
        operation=revision.operation,
        actor_name=revision.actor_name,
        at=revision.at,
        model="memory.Reuse",
        key={"fix_id": str(reuse.fix_id), "thread_id": str(reuse.thread_id), "entry_id": None},
        after={"worked": reuse.worked},
    )
