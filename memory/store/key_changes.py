"""Notes each change that a key makes, holds its deletions to the cap, and announces large ones."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.utils import timezone

from accounts.actor import Actor
from foundation.errors import Forbidden
from foundation.rows import insert_rows
from foundation.work.queue import Priority, enqueue
from memory.models import KeyChange, Memory, State, Thread

_DAY = timedelta(days=1)
# Half of a small project is a large deletion too, but not when that is a fact or two.
_FEWEST_ANNOUNCED = 3


def count_removed(facts: Sequence[Memory]) -> int:
    """Of facts that are about to be saved, how many are taken out of use by it."""
    going = [f.pk for f in facts if f.revision and f.state in (State.DELETED, State.ARCHIVED)]
    return Memory.objects.filter(pk__in=going, state=State.CURRENT).count() if going else 0


def is_bare_title_going(thread: Thread) -> bool:
    """An incident without facts counts as one, or a project of them could go unnoticed."""
    bare = Thread.objects.filter(pk=thread.pk, state=State.CURRENT, memory_set=None)
    return thread.state in (State.DELETED, State.ARCHIVED) and bare.exists()


def check_cap(actor: Actor, removing: int) -> None:
    if not (actor.key and removing and (cap := actor.project.deletion_cap)):
        return
    if (earlier := _total(_recent_removals(actor))) + removing > cap:
        raise Forbidden(
            f"This project lets a key delete or archive {cap:,} facts in 24 hours. This key has "
            f"removed {earlier:,} and this is at least {removing:,} more, so nothing was removed. "
            "A person can do it in the browser.",
            code="deletion_cap",
        )


def note_change(actor: Actor, made: KeyChange) -> None:
    insert_rows([made], or_update=("at",))
    if made.removed:
        _announce_if_large(actor, made)


def _announce_if_large(actor: Actor, made: KeyChange) -> None:
    """By the day's total, so that deleting one fact at a time is noticed too."""
    recent = _recent_removals(actor).filter(answered=False)
    total = _total(recent)
    left = Memory.objects.filter(project=actor.project, state=State.CURRENT)
    if total >= settings.LARGE_DELETION or _FEWEST_ANNOUNCED <= total >= left[: total + 1].count():
        is_news = not recent.filter(announced=True).exists()
        recent.update(announced=True)
        if is_news:
            enqueue("large_deletion", [made.pk], Priority.DELIVER, actor.project.pk)


def _recent_removals(actor: Actor) -> QuerySet[KeyChange]:
    return KeyChange.objects.filter(key=actor.key, removed__gt=0, at__gt=timezone.now() - _DAY)


def _total(changes: QuerySet[KeyChange]) -> int:
    total: int = changes.aggregate(total=Sum("removed", default=0))["total"]
    return total
