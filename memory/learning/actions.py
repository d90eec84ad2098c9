"""Teaching search a cue, forgetting it, and erasing it."""

from uuid import UUID

from accounts.actor import Actor, Right
from accounts.log.entries import record
from accounts.log.events import Event
from foundation.done import Done
from memory.learning.queries import find_cue
from memory.learning.searches import Search
from memory.models import Cue, Memory
from memory.search.index import erase_cue_text
from memory.search.ranking.query import searched_words
from memory.store.changes import Change, begin_change


def teach(change: Change, query: str, about: Memory | UUID, source: Cue.Source) -> Cue | None:
    """`about` is an incident's id, or a fact, which stands for its incident if it has one.

    `query` comes redacted. What is said last about the same words and record holds.
    """
    if not (text := searched_words(query)):
        return None
    if isinstance(about, UUID):
        subject: dict[str, UUID] = {"thread_id": about}
    elif about.thread and about.thread.label:
        subject = {"thread_id": about.thread.pk}
    else:
        subject = {"memory_id": about.pk}
    said = {"source": source, "actor_name": change.actor.name}
    cue, _ = Cue.objects.get_or_create(
        project=change.actor.project, **subject, text=text, defaults=said
    )
    cue.effect = Cue.Effect.AVOIDS if source == Cue.Source.WRONG else Cue.Effect.FINDS
    change.save_row(Cue, {"id": cue.pk}, {"effect": cue.effect, **said})
    return cue


def teach_reuse(change: Change, searches: list[Search], fix: Memory) -> None:
    for search in searches:
        if search.led_to(fix.thread_id or fix.pk):
            teach(change, search.query, fix, Cue.Source.REUSE)


def forget_cue(actor: Actor, cue_id: UUID) -> Done[Cue]:
    with begin_change(actor, "forget") as change:
        cue = find_cue(actor, cue_id)
        cue.effect = Cue.Effect.FORGOTTEN
        values = {name: getattr(cue, name) for name in Cue.JOURNAL.values}
        change.save_row(Cue, {"id": cue.pk}, values)
        return change.done(cue)


def erase_cue(actor: Actor, cue_id: UUID) -> Cue:
    """For good, and from searches of the past too. The search itself stays in the access log."""
    actor.require(Right.ADMIN)
    with begin_change(actor, "erase cue") as change:
        cue = find_cue(actor, cue_id)
        erase_cue_text(cue, change.at)
        record(actor, Event.CUE_ERASED, str(cue.pk))
        return cue
