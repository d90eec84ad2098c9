"""An incident's symptom, cause and fix, in its author's words, from its facts and its reading."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any
from uuid import UUID

from pydantic import Field

from foundation.rows import fetch, id_array
from foundation.schema import Reply
from incidents.extract.statements import MOST_QUOTED, quote
from incidents.models import Incident
from memory.facts.replies import Held
from memory.models import Basis, Kind, Memory, Origin
from memory.text.labels import GAP
from memory.text.vocabulary import tells_nothing
from precedent_client.phrases import AWAITS_A_LEAD
from precedent_client.sentences import cut

PART_KINDS = {"symptom": Kind.SYMPTOM, "cause": Kind.ROOT_CAUSE, "fix": Kind.FIX}
_READINGS = """
    SELECT incident_id, wordings, places, doubted FROM incidents_reading WHERE incident_id = ANY(%s)
"""


class Quote(Reply):
    text: str = Field(description=f"At most {MOST_QUOTED} characters of the author's words.")
    basis: Basis
    memory_ids: list[UUID] = Field(description="The facts that hold the words.")
    held: Held = False

    @property
    def standing(self) -> str:
        return AWAITS_A_LEAD if self.held else self.basis


class Summary(Reply):
    symptom: Quote | None
    cause: Quote | None
    fix: Quote | None


def wording_of(fact: Memory) -> int:
    return zlib.crc32(f"{fact.kind} {fact.text}".encode())


def is_vouched_for(fact: Memory) -> bool:
    """Whether a person or a result stands behind the fact, so that no model may doubt it."""
    stood_by = fact.edited_at or fact.verified_at or fact.worked_in
    return bool(stood_by) or fact.basis == Basis.CONFIRMED


@dataclass(frozen=True)
class Chosen:
    """A `Reading`, as far as it still applies."""

    wordings: dict[str, int] = field(default_factory=dict)
    places: dict[str, list[list[Any]]] = field(default_factory=dict)
    doubted: list[str] = field(default_factory=list)

    @property
    def quoted_ids(self) -> set[str]:
        return {place[0] for places in self.places.values() for place in places}

    def has_read(self, fact: Memory) -> bool:
        return self.wordings.get(str(fact.pk)) == wording_of(fact)

    def doubts(self, fact: Memory) -> bool:
        """Whether it is not what its kind says: a placeholder, a template's words or an aside."""
        if fact.kind not in PART_KINDS.values() or is_vouched_for(fact):
            return False
        is_doubted = bool(self.doubted) and str(fact.pk) in self.doubted and self.has_read(fact)
        return is_doubted or (fact.kind != Kind.SYMPTOM and tells_nothing(fact.text))

    def quote(self, kind: Kind, entries: Sequence[Memory]) -> Quote | None:
        """None if nothing was chosen, or the facts that it was chosen among have changed."""
        if not (places := self.places.get(kind)):
            return None
        by_id = {str(fact.pk): fact for fact in entries if fact.kind == kind}
        quoted = {place[0] for place in places}
        by_id |= {key: fact for fact in entries if (key := str(fact.pk)) in quoted}
        if not quoted <= by_id.keys() or not all(map(self.has_read, by_id.values())):
            return None
        parts = [
            (by_id[key], [(start, end) for _, start, end in own])
            for key, own in groupby(places, itemgetter(0))
        ]
        is_stated = all(fact.kind == kind and basis_of(fact) != Basis.INFERRED for fact, _ in parts)
        return Quote(
            text=within_limit(GAP.join(quote(fact.text, spans) for fact, spans in parts)),
            basis=Basis.STATED if is_stated else Basis.INFERRED,
            memory_ids=[fact.pk for fact, _ in parts],
            held=any(fact.held_in for fact, _ in parts),
        )


NOTHING_CHOSEN = Chosen()


def chosen_in(incident_ids: Collection[UUID]) -> dict[UUID, Chosen]:
    rows = fetch(_READINGS, id_array(incident_ids)) if incident_ids else []
    return {pk: Chosen(*columns) for pk, *columns in rows}


def summary_of(
    incident: Incident, entries: Sequence[Memory], reused_fixes: Sequence[Memory], chosen: Chosen
) -> Summary:
    """`entries` are those in force. What a person confirmed comes first, and then the reading."""
    quotes = {}
    for part, kind in PART_KINDS.items():
        facts = [
            fact
            for fact in entries
            if fact.kind == kind and not is_dismissed(fact, incident, chosen)
        ]
        confirmed = [fact for fact in facts if fact.basis == Basis.CONFIRMED]
        read = None if confirmed or kind in incident.denied else chosen.quote(kind, entries)
        facts = confirmed or facts or [fix for fix in reused_fixes if fix.kind == kind]
        quotes[part] = read or (quote_of(_leading(facts)) if facts else None)
    return Summary(**quotes)


def is_dismissed(fact: Memory, incident: Incident, chosen: Chosen) -> bool:
    """Whether the reader doubts it, or a person has since said that the text holds no such part."""
    denied_at = incident.denied.get(fact.kind)
    if denied_at and (fact.edited_at or fact.recorded_at) <= datetime.fromisoformat(denied_at):
        return fact.basis != Basis.CONFIRMED
    return chosen.doubts(fact)


def _leading(facts: Sequence[Memory]) -> Memory:
    """The first that is as good as any. Of attempts, and of what was said as it went, the last."""

    def standing(order: int) -> tuple[Any, ...]:
        fact = facts[order]
        is_one_of_tries = fact.origin == Origin.ATTEMPT or fact.basis == Basis.INFERRED
        is_last_try = is_one_of_tries and fact.kind != Kind.SYMPTOM
        return (
            basis_of(fact) != Basis.INFERRED,
            fact.worked_count - fact.failed_count,
            fact.verified_at is not None,
            (fact.recorded_at.timestamp(), order) if is_last_try else (0, 0),
            len(fact.text) <= MOST_QUOTED,
        )

    return facts[max(range(len(facts)), key=standing)]


def quote_of(fact: Memory) -> Quote:
    # Whoever said that it worked again has accepted it as a fix.
    is_accepted = fact.basis == Basis.INFERRED and fact.worked_in
    basis = Basis.CONFIRMED if is_accepted else basis_of(fact)
    held = fact.held_in is not None
    return Quote(text=within_limit(fact.text), basis=basis, memory_ids=[fact.pk], held=held)


def basis_of(fact: Memory) -> Basis:
    """No person has stated the words of a held fact."""
    return Basis.INFERRED if fact.held_in else Basis(fact.basis)


def within_limit(text: str, most: int = MOST_QUOTED) -> str:
    return text if len(text) <= most else next(cut(text, most - 1), "") + "…"
