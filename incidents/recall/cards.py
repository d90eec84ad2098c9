"""Arranges a recall for the page: one card for each incident, and for each fact outside one."""

from dataclasses import dataclass

from django.conf import settings

from incidents.recall.replies import IncidentHit, MemoryHit, RecallReply
from incidents.record.sections import Section, sections_of
from memory.facts.replies import FactOut
from memory.models import Memory


@dataclass(frozen=True)
class Card:
    hit: IncidentHit | MemoryHit
    # The slug of its project, which need not be the one whose page this is.
    project: str
    sections: list[Section]
    # What "helpful" and "wrong" are said of.
    subject: FactOut | None
    recommended: bool

    @property
    def is_incident(self) -> bool:
        return isinstance(self.hit, IncidentHit)

    @property
    def strength(self) -> str:
        return "Strong" if self.hit.score >= settings.STRONG_MATCH else "Possible"

    @property
    def snippet(self) -> str:
        """The passage that matched, unless the card shows those words anyway."""
        if not isinstance(self.hit, IncidentHit):
            return ""
        shown = [self.hit.title, *(fact.memory for each in self.sections for fact in each.facts)]
        opening = self.hit.snippet[:40]
        repeated = any(opening in text or self.hit.snippet.startswith(text) for text in shown)
        return "" if repeated else self.hit.snippet


def _holder(reply: RecallReply) -> IncidentHit | None:
    """The incident that the known fix is from or, if that is no match, the best that shows it."""
    if not (fix := reply.known_fix):
        return None
    showing = [
        hit
        for hit in reply.incidents
        if not hit.weak and any(fact.id == fix.id for fact in (*hit.entries, *hit.reused_fixes))
    ]
    return min(showing, key=lambda hit: hit.id != fix.thread_id, default=None)


def cards_for(reply: RecallReply) -> list[Card]:
    fix = reply.known_fix
    holder = _holder(reply)
    cards = []
    for hit in reply.incidents:
        sections = sections_of(hit)
        leading = sections[0].facts if sections else hit.entries
        recommended = hit is holder
        subject = fix if recommended else next(iter(leading), None)
        cards.append(Card(hit, hit.project, sections, subject, recommended))
    loose = {hit.id: hit for hit in reply.memories if hit.incident is None}
    for fact_id, slug in Memory.objects.filter(pk__in=loose).values_list("pk", "project__slug"):
        recommended = holder is None and fix is not None and fix.id == fact_id
        cards.append(Card(loose[fact_id], slug, [], loose[fact_id], recommended))
    return sorted(cards, key=lambda card: (not card.recommended, -card.hit.score))
