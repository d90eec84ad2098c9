"""An incident's source as a person reads it, and the incidents whose summary awaits one."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Cast, Coalesce, Length
from django.db.models.lookups import GreaterThan

from accounts.actor import Actor
from foundation.lookup import find
from foundation.models import Job
from foundation.work.queue import pending_jobs
from incidents.extract.statements import MOST_QUOTED
from incidents.models import Import, Incident, Reading
from incidents.record.places import Texts
from incidents.record.queries import incidents_of
from incidents.record.replies import Presenter
from incidents.record.summary import PART_KINDS, Quote, Summary
from incidents.summaries.jobs import SUMMARISE
from incidents.summaries.schemas import Queue
from memory.audit.risks import OFTEN
from memory.models import Basis, Kind, Memory, State

CONFIRMABLE = (State.CURRENT, State.DRAFT)


@dataclass(frozen=True)
class Sourced:
    """A summary with the entries in force that it rests on."""

    incident: Incident
    entries: list[Memory]
    summary: Summary

    @cached_property
    def source(self) -> list[Memory]:
        """The entries in order, less those that only quote another."""
        kept = [fact for fact in self.entries if not _may_be_a_quote(fact)]
        for fact in sorted(filter(_may_be_a_quote, self.entries), key=lambda f: -len(f.text)):
            if not is_held(fact.text, kept):
                kept.append(fact)
        return sorted(kept, key=self.entries.index)

    @property
    def version(self) -> str:
        """The facts and a colleague's confirmation change it; a new reading does not."""
        told = [(str(fact.pk), fact.kind, fact.basis, fact.text) for fact in self.entries]
        state = json.dumps([told, self.incident.denied], sort_keys=True)
        return hashlib.sha256(state.encode()).hexdigest()[:16]

    @property
    def denied_parts(self) -> list[str]:
        denied = self.incident.denied
        return [p for p, kind in PART_KINDS.items() if kind in denied and not self.own_quote(p)]

    def own_quote(self, part: str) -> Quote | None:
        """None also for a fix from another incident that worked again here."""
        quote: Quote | None = getattr(self.summary, part)
        is_own = quote and any(fact.pk in quote.memory_ids for fact in self.entries)
        return quote if is_own else None


def _may_be_a_quote(fact: Memory) -> bool:
    return fact.basis != Basis.STATED and fact.kind != Kind.NOTE


def is_held(quote: str, facts: Sequence[Memory]) -> bool:
    return bool(Texts([fact.text for fact in facts]).places_of(quote))


def with_source(incident: Incident) -> Sourced:
    presenter = Presenter.of(incidents=[incident])
    return Sourced(incident, presenter.in_force(incident.pk), presenter.summary(incident.pk))


def _awaits_a_person() -> Q:
    """Some part that nobody has settled was picked by a model, or may lie unseen in the notes."""
    facts = Memory.objects.filter(thread=OuterRef("pk"), state__in=CONFIRMABLE)
    has_notes = Exists(facts.filter(kind=Kind.NOTE))
    awaits = Q()
    for kind in PART_KINDS.values():
        own = facts.filter(kind=kind)
        settled = Q(denied__has_key=kind) | Exists(own.filter(basis=Basis.CONFIRMED))
        read = Reading.objects.filter(incident=OuterRef("pk"), places__has_key=kind)
        # A short cell of a table is read too, but leaves nothing to choose from.
        had_choice = has_notes | Exists(own.filter(GreaterThan(Length("text"), MOST_QUOTED)))
        picked = Exists(own.filter(basis=Basis.INFERRED)) | (Exists(read) & had_choice)
        awaits |= ~settled & (picked | (Q(is_open=False) & has_notes & ~Exists(own)))
    return awaits


def _in_queue(actor: Actor, queue: Queue) -> QuerySet[Any]:
    """With `recalls`, by which only the often recalled are ordered."""
    incidents = incidents_of(actor).filter(state__in=CONFIRMABLE).defer("filed_text")
    if queue == "recalled":
        uses = Memory.objects.filter(thread=OuterRef("pk")).order_by("-use_count")
        most = Coalesce(Subquery(uses.values("use_count")[:1]), 0)
        return incidents.annotate(recalls=most).filter(Q(recalls__gte=OFTEN))
    if isinstance(queue, UUID):
        batch = find(Import.objects.filter(project=actor.project), queue, "import")
        incidents = incidents.filter(pk__in=batch.items.values("incident"))
    return incidents.annotate(recalls=Value(0))


def unconfirmed(actor: Actor, queue: Queue) -> QuerySet[Incident]:
    return _in_queue(actor, queue).filter(_awaits_a_person()).order_by("-recalls", "number")


def unconfirmed_after(actor: Actor, queue: Queue, incident: Incident) -> QuerySet[Incident]:
    own = _in_queue(actor, queue).filter(pk=incident.pk).values("recalls").first()
    if own is None:
        return unconfirmed(actor, queue)
    later = Q(recalls__lt=own["recalls"]) | Q(recalls=own["recalls"], number__gt=incident.number)
    return unconfirmed(actor, queue).filter(later)


def is_unconfirmed(actor: Actor, incident: Incident) -> bool:
    return unconfirmed(actor, "all").filter(pk=incident.pk).exists()


def _owed_readings() -> QuerySet[Job]:
    return pending_jobs().filter(kind=SUMMARISE)


def is_being_read(incident: Incident) -> bool:
    return _owed_readings().filter(subject=str(incident.pk)).exists()


def count_being_read(actor: Actor, queue: Queue) -> int:
    ids = _in_queue(actor, queue).values(subject=Cast("pk", TextField()))
    return _owed_readings().filter(subject__in=ids).count()
