"""What undoing leaves in a project. It does not keep the project from taking an export."""

from django.db.models import Q

from accounts.models import Project
from foundation.errors import Conflict
from incidents.export.catalogue import EXPORTED
from incidents.models import Import, ImportItem
from memory.models import Memory, Revision, Service, State, Thread
from memory.search.index import erase_project_passages
from memory.store.undo import UNDONE

_REFUSAL = "An export can be imported only into an empty project."


def require_empty(project: Project) -> None:
    """A service is only a name, so one that nothing uses does not count."""
    undone = ImportItem.objects.filter(
        batch__project=project,
        batch__status=Import.Status.UNDONE,
        outcome=ImportItem.Outcome.CREATED,
        incident__isnull=False,
    )
    all_threads, all_facts = (model.objects.filter(project=project) for model in (Thread, Memory))
    gone = all_threads.filter(
        Q(state_reason=UNDONE) | Q(pk__in=undone.values("incident")), state=State.DELETED
    )
    threads = all_threads.exclude(pk__in=gone)
    facts = all_facts.exclude(Q(thread__in=gone) | Q(state=State.DELETED, state_reason=UNDONE))
    if not (threads.exists() or facts.exists()):
        return
    if threads.exclude(state=State.DELETED).exists() or facts.filter(state=State.CURRENT).exists():
        raise Conflict(f"{_REFUSAL} Make a new one.")
    raise Conflict(
        f"{_REFUSAL} What was removed from this one can still be restored; make a new one."
    )


def clear_leftovers(project: Project) -> None:
    """Erase for good what `require_empty` allows, and such things as an audit of nothing."""
    erase_project_passages(project)
    # These keys protect their targets, even from being deleted together.
    for model in (Memory, Revision, Thread):
        model.objects.filter(project=project).exclude(superseded_by=None).update(superseded_by=None)
    Service.objects.filter(project=project).update(merged_into=None)
    for table in reversed(EXPORTED):
        table.rows(project).delete()
