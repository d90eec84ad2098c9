"""What an incident's page opens with: its summary, and the other fixes that it tried."""

from dataclasses import dataclass, replace
from typing import Any

from incidents.models import Incident
from incidents.record.replies import IncidentOut, nudges_for
from incidents.record.sections import FAILED_FIX, sections_of
from incidents.record.summary import PART_KINDS, Quote
from memory.facts.replies import FactOut
from memory.models import Kind
from memory.text.normalise import exact_form

_ORDER = ("fix", "cause", "symptom")


@dataclass(frozen=True)
class Headline:
    part: str
    quote: Quote
    # The fact whose track record goes with the words, if they are of one fact of their kind.
    fact: FactOut | None
    # False for a fix that another incident wrote down.
    is_in_source: bool


def _headline(incident: IncidentOut, part: str, quote: Quote) -> Headline:
    own = [fact for fact in incident.entries if fact.id in quote.memory_ids]
    # An attempt's copy of a reused fix has no track record; the fix itself has.
    reused = [
        fix
        for fix in incident.reused_fixes
        if fix.id in quote.memory_ids or exact_form(fix.memory) == exact_form(quote.text)
    ]
    facts = [fact for fact in reused or own if fact.kind == PART_KINDS[part]]
    return Headline(part, quote, facts[0] if facts else None, bool(own))


def headline_panels(record: Incident, incident: IncidentOut) -> dict[str, Any]:
    """An incident's own further causes and fixes are on its timeline."""
    quotes = {part: quote for part in _ORDER if (quote := getattr(incident.summary, part))}
    headlines = [_headline(incident, part, quote) for part, quote in quotes.items()]
    shown = {each.fact.id for each in headlines if each.fact}
    others = [fix for fix in incident.reused_fixes if fix.id not in shown]
    sections = [
        replace(section, heading="Also worked", facts=others)
        if section.kind == Kind.FIX
        else section
        for section in sections_of(incident, [Kind.FIX, FAILED_FIX])
    ]
    answered = {*record.denied, *(PART_KINDS[part] for part in quotes)}
    return {
        "headlines": headlines,
        "sections": [section for section in sections if section.facts],
        "nudges": [nudge for nudge in incident.nudges if nudge in nudges_for(answered)],
    }
