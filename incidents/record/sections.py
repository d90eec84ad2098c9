"""An incident's entries in the order in which someone in a hurry needs them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from accounts.models import Project
from memory.facts.filters import FactFilter
from memory.facts.queries import fact_rows
from memory.facts.replies import FactOut, present_facts
from memory.models import Kind

_SECTIONS = {
    Kind.FIX: ("Fix", "check"),
    Kind.ROOT_CAUSE: ("Cause", "target"),
    Kind.RULED_OUT: ("Ruled out", "ban"),
    Kind.WARNING_SIGN: ("Warning sign", "warning"),
    Kind.GOTCHA: ("Gotcha", "info"),
    Kind.HYPOTHESIS: ("Hypothesis", "question"),
    Kind.NEXT_STEP: ("Next step", "right"),
}


@dataclass(frozen=True)
class Section:
    kind: Kind
    heading: str
    symbol: str
    facts: list[FactOut]


def sections_of(entries: Sequence[FactOut], kinds: Iterable[Kind] = _SECTIONS) -> list[Section]:
    sections = (
        Section(kind, *_SECTIONS[kind], [fact for fact in entries if fact.kind == kind])
        for kind in kinds
    )
    return [section for section in sections if section.facts]


def reused_fixes(
    projects: Sequence[Project], incident_ids: Collection[UUID]
) -> dict[UUID, list[FactOut]]:
    """For each incident, the earlier fixes that worked again in it."""
    rows = fact_rows(None).filter(FactFilter(kind=[Kind.FIX]).condition(), project__in=projects)
    fixes = list(rows.filter(worked_in__overlap=list(incident_ids)))
    reused = defaultdict(list)
    for fix, shown in zip(fixes, present_facts(fixes), strict=True):
        for incident_id in fix.worked_in:
            reused[incident_id].append(shown)
    return reused
