"""Purges a fact, and names what still holds its words."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.actor import Actor, Right
from accounts.log.entries import record
from accounts.log.events import Event
from foundation.done import Done
from memory.facts.queries import facts_of, find_fact
from memory.models import Access, Basis, Memory, Revision
from memory.store.changes import begin_change
from memory.text.eraser import Eraser
from memory.text.labels import GAP
from memory.trace.own_copies import with_own_forms, wordings_of
from memory.trace.purge import purge_deliveries, purge_facts
from precedent.erasure.places import present_places
from precedent.erasure.records import OF_FACTS
from precedent.erasure.remains import remains_of
from precedent.erasure.replies import Purged
from precedent.erasure.rewrite import lock_imports
from precedent.erasure.scan import Hit, hits_among, scan, table_of
from precedent.erasure.staged import purge_staged, staged_copies
from precedent.erasure.telling_words import telling_words
from precedent.erasure.values import Rewriter

_MOST_ALSO_IN = 100
# An entry of the log is dated when it is made, and seen only when its transaction ends.
_LONGEST_WRITE = timedelta(minutes=1)


def purge_fact(actor: Actor, memory_id: UUID | str, reason: str = "") -> Done[Purged]:
    """All that is slow comes before the project's lock, which an idempotent request then keeps."""
    actor.require(Right.ADMIN)
    began, expected = timezone.now(), _own(actor, memory_id)
    history = list(Revision.objects.filter(memory__in=expected))
    wordings, rewriter = wordings_of(history), Rewriter(Eraser(telling_words(history)))
    purge_deliveries(actor, expected)
    hits = scan(actor.project, rewriter) if rewriter.eraser.clues else []
    also_in = _repeats(actor, expected, wordings)
    staged = staged_copies(expected, history)
    with transaction.atomic():
        lock_imports(set(staged.values_list("batch", flat=True)))
        with begin_change(actor, "purge", reason) as change:
            fact, *copies = own = _own(actor, memory_id)
            since = began - _LONGEST_WRITE if set(own) <= set(expected) else None
            purge_deliveries(actor, own, since)
            purge_staged(staged, purge_facts(change, own), wordings)
            record(actor, Event.FACT_PURGED, str(fact.pk))
    purged = Purged(
        id=fact.pk,
        also_in=also_in,
        copies=[copy.pk for copy in copies],
        places=present_places(actor, _still_there(rewriter, hits, own)),
        remains=remains_of(actor.project),
    )
    return change.done(purged)


def _own(actor: Actor, memory_id: UUID | str) -> list[Memory]:
    return with_own_forms(actor, find_fact(actor, memory_id, include_deleted=True))


def _repeats(actor: Actor, own: Sequence[Memory], wordings: set[str]) -> list[UUID]:
    repeats = Q(pk__in=_quotes_of(actor, own[0], wordings))
    for wording in wordings:
        repeats |= Q(text__icontains=wording)
    others = facts_of(actor).filter(repeats, purged=False).exclude(pk__in=[each.pk for each in own])
    return list(others.values_list("pk", flat=True)[:_MOST_ALSO_IN])


def _quotes_of(actor: Actor, fact: Memory, wordings: set[str]) -> list[UUID]:
    """The facts picked out of this one, or that it was picked from. A quote has no line breaks."""
    said = [" ".join(wording.split()) for wording in wordings]
    beside = facts_of(actor).filter(thread=fact.thread_id, thread__isnull=False)
    found = []
    for pk, text, basis in beside.values_list("pk", "text", "basis"):
        pieces, line = [] if basis == Basis.STATED else text.split(GAP), " ".join(text.split())
        if any(words in line or any(piece in words for piece in pieces) for words in said):
            found.append(pk)
    return found


def _still_there(rewriter: Rewriter, hits: list[Hit], own: Sequence[Memory]) -> list[Hit]:
    """The long tables are not read again: the purge has changed nothing in the rest of them."""
    gone = {fact.pk for fact in own}
    still, doubtful = [], defaultdict(list)
    for hit in hits:
        if hit.model is Access or (
            hit.model in OF_FACTS and hit.keys[OF_FACTS[hit.model]] not in gone
        ):
            still.append(hit)
        else:
            doubtful[hit.model].append(hit.pk)
    for model, pks in doubtful.items():
        still += hits_among(rewriter, table_of(model), pks)
    return still
