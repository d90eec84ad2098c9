"""Arranges a recall for the page: one card for each incident, and for each fact outside one."""

from dataclasses import dataclass, replace

from django.conf import settings

from incidents.recall.excerpts import Excerpt
from incidents.recall.replies import IncidentHit, MemoryHit, RecallReply
from incidents.record.sections import Section, sections_of
from incidents.record.summary import Quote
from memory.facts.replies import FactOut
from memory.models import Basis, Kind, Memory


@dataclass(frozen=True)
class Card:
    hit: IncidentHit | MemoryHit
    # The slug of its project, which need not be the one whose page this is.
    project: str
    # What "helpful" and "wrong" are said of.
    subject: FactOut | None
    recommended: bool
    # The stored fix and cause that the summary quotes, which have the track record and disputes.
    fix: FactOut | None = None
    cause: FactOut | None = None
    # What the summary leaves: dead ends, warnings and the like; and further fixes and causes.
    sections: tuple[Section, ...] = ()
    further: tuple[Section, ...] = ()

    @property
    def is_incident(self) -> bool:
        return isinstance(self.hit, IncidentHit)

    @property
    def strength(self) -> str:
        return "Strong" if self.hit.score >= settings.STRONG_MATCH else "Possible"

    @property
    def further_count(self) -> int:
        return sum(len(section.facts) for section in self.further)

    @property
    def fix_quote(self) -> Quote | None:
        """Of a fact outside any incident, if it is a fix."""
        hit = self.hit
        if isinstance(hit, IncidentHit) or hit.kind != Kind.FIX:
            return None
        basis = Basis.INFERRED if hit.held else Basis(hit.basis)
        return hit.quote or Quote(text=hit.memory, basis=basis, memory_ids=[hit.id], held=hit.held)

    @property
    def matched(self) -> Excerpt | None:
        """The entry that matched, unless the card shows it anyway."""
        entry = self.hit.matched if isinstance(self.hit, IncidentHit) else None
        shown = {fact.id for section in self.sections for fact in section.facts[:3]}
        return entry if entry and entry.id not in shown else None

    @property
    def snippet(self) -> str:
        """Failing that, the passage that matched, unless the card shows those words anyway."""
        if not isinstance(hit := self.hit, IncidentHit) or hit.matched:
            return ""
        shown = [hit.title, *(fact.memory for each in self.sections for fact in each.facts)]
        shown += [quote.text for quote in (hit.summary.fix, hit.summary.cause) if quote]
        opening = hit.snippet[:40]
        repeated = any(opening in text or hit.snippet.startswith(text) for text in shown)
        return "" if repeated else hit.snippet


def cards_for(reply: RecallReply) -> list[Card]:
    fix, holder = reply.known_fix, reply.recommended
    cards = [_incident_card(hit, fix if hit is holder else None) for hit in reply.incidents]
    loose = {hit.id: hit for hit in reply.memories if hit.incident is None}
    for fact_id, slug in Memory.objects.filter(pk__in=loose).values_list("pk", "project__slug"):
        recommended = holder is None and fix is not None and fix.id == fact_id
        cards.append(Card(loose[fact_id], slug, loose[fact_id], recommended))
    return sorted(cards, key=lambda card: (not card.recommended, -card.hit.score))


def _incident_card(hit: IncidentHit, known_fix: FactOut | None) -> Card:
    parts: dict[str, Quote | None] = {Kind.FIX: hit.summary.fix, Kind.ROOT_CAUSE: hit.summary.cause}
    quoted: dict[str, FactOut] = {}
    sections: list[Section] = []
    further: list[Section] = []
    for section in sections_of(hit):
        if section.kind == Kind.NEXT_STEP and not hit.is_open:
            continue  # Those that are still open are told once, for all the matches.
        if section.kind not in parts:
            sections.append(section)
            continue
        ids = quote.memory_ids if (quote := parts[section.kind]) else []
        if own := [fact for fact in section.facts if fact.id in ids]:
            quoted[section.kind] = max(own, key=lambda fact: fact.disputed)
        if rest := [fact for fact in section.facts if fact.id not in ids]:
            # A dispute is why there is no recommendation, so it is never folded away.
            is_disputed = any(fact.disputed for fact in rest)
            rest.sort(key=lambda fact: not fact.disputed)
            heading = f"Other {section.heading.lower()}"
            (sections if is_disputed else further).append(
                replace(section, heading=heading, facts=rest)
            )
    first = hit.summary.fix or hit.summary.cause
    cited = (
        fact for fact in (*hit.entries, *hit.reused_fixes) if first and fact.id in first.memory_ids
    )
    return Card(
        hit,
        hit.project,
        subject=known_fix or next(cited, None) or next(iter(hit.entries), None),
        recommended=known_fix is not None,
        fix=quoted.get(Kind.FIX),
        cause=quoted.get(Kind.ROOT_CAUSE),
        sections=tuple(sections),
        further=tuple(further),
    )
