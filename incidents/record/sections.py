"""An incident's entries in the order in which someone in a hurry needs them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from incidents.record.replies import IncidentOut
from memory.facts.replies import FactOut
from memory.models import Kind
from memory.text.normalise import exact_form

FAILED_FIX = "failed"
_SECTIONS: dict[str, tuple[str, str]] = {
    Kind.FIX: ("Fix", "check"),
    Kind.ROOT_CAUSE: ("Cause", "target"),
    FAILED_FIX: ("Failed here", "close"),
    Kind.RULED_OUT: ("Ruled out", "ban"),
    Kind.WARNING_SIGN: ("Warning sign", "warning"),
    Kind.GOTCHA: ("Gotcha", "info"),
    Kind.HYPOTHESIS: ("Hypothesis", "question"),
    Kind.NEXT_STEP: ("Next step", "right"),
}


@dataclass(frozen=True)
class Section:
    kind: str
    heading: str
    symbol: str
    facts: list[FactOut]


def sections_of(incident: IncidentOut, kinds: Iterable[str] = _SECTIONS) -> list[Section]:
    """A fix from elsewhere takes the place of its copy here, since it has the track record."""
    tried = {(Kind.FIX, exact_form(fix.memory)) for fix in incident.reused_fixes}
    tried |= {(Kind.RULED_OUT, exact_form(fix.memory)) for fix in incident.failed_fixes}
    by_kind: dict[str, list[FactOut]] = defaultdict(list)
    dismissed = set(incident.dismissed_ids)
    for fact in incident.entries:
        if fact.id not in dismissed and (fact.kind, exact_form(fact.memory)) not in tried:
            by_kind[fact.kind].append(fact)
    by_kind[Kind.FIX] += incident.reused_fixes
    by_kind[FAILED_FIX] = incident.failed_fixes
    return [Section(kind, *_SECTIONS[kind], by_kind[kind]) for kind in kinds if by_kind[kind]]
