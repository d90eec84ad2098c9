"""A digest in words, in each of its four formats. Only the joining words are ours."""

from collections.abc import Sequence

from foundation.schema import Reply
from incidents.recall.statements import Statement
from incidents.record.replies import IncidentBrief
from incidents.record.summary import Quote, Summary
from memory.models import Basis
from precedent_client.sentences import shorten

_LONGEST_LINE = 400
_STANDING = ("Warning signs", "Gotchas", "Decisions", "Constraints")
_LEAD_INS = {
    "Root causes": "When it broke, the cause was:",
    "Fixes": "What fixed it:",
    "Warning signs": "Watch for:",
    "Gotchas": "What catches people out:",
    "Decisions": "The team decided:",
    "Constraints": "Keep to this:",
    "Dead ends": "Already looked into:",
    "Open questions": "Still open:",
    "Notes": "Also worth knowing:",
}


class Section(Reply):
    title: str
    statements: list[Statement]

    @property
    def is_all_inferred(self) -> bool:
        return all(each.basis == Basis.INFERRED for each in self.statements)


def one_line(text: str) -> str:
    return shorten(" ".join(text.split()), _LONGEST_LINE)


def quote_line(name: str, quote: Quote | None) -> str:
    return (
        f"  {name}: {one_line(quote.text)} ({quote.standing})"
        if quote
        else f"  {name}: not recorded"
    )


def cause_and_fix(summary: Summary) -> list[str]:
    return [quote_line("Cause", summary.cause), quote_line("Fix", summary.fix)]


def write(
    form: str, subject: str, sections: list[Section], incidents: list[IncidentBrief], earlier: int
) -> str:
    """`earlier` counts the incidents that are left out."""
    subject = one_line(subject)
    if not sections and not incidents:
        return f"Nothing is known about {subject}."
    parts = {
        "structured": _listed(sections),
        "narrative": [_paragraph(section) for section in sections],
        "timeline": [*map(_event, incidents), *_listed(sections, _STANDING)],
        "status-report": [*_status(incidents), *_listed(sections)],
    }[form]
    return "\n\n".join([_opening(subject, incidents, earlier), *parts])


def _opening(subject: str, incidents: list[IncidentBrief], earlier: int) -> str:
    if not incidents:
        return f"{subject}: no incidents on record."
    first, last = (f"{each.occurred_at:%Y-%m-%d}" for each in (incidents[0], incidents[-1]))
    if len(incidents) == 1:
        return f"{subject}: 1 incident, on {first}."
    if earlier:
        count = f"the latest {len(incidents)} of {len(incidents) + earlier} incidents"
        return f"{subject}: {count}, from {first} to {last}."
    return f"{subject}: {len(incidents)} incidents from {first} to {last}."


def _cited(statement: Statement) -> str:
    notes = [
        one_line(statement.tally),
        "" if statement.basis == Basis.STATED else statement.standing,
        "disputed" if statement.disputed else "",
        statement.citation,
    ]
    return f"{one_line(statement.text).rstrip('.')} ({'; '.join(filter(None, notes))})"


def _listed(sections: list[Section], only: Sequence[str] = ()) -> list[str]:
    return [
        "\n".join([section.title, *(f"- {_cited(each)}" for each in section.statements)])
        for section in sections
        if not only or section.title in only
    ]


def _paragraph(section: Section) -> str:
    return f"{_LEAD_INS[section.title]} {'. '.join(map(_cited, section.statements))}."


def _headline(incident: IncidentBrief) -> str:
    return f"{incident.occurred_at:%Y-%m-%d} {incident.label} {one_line(incident.title)}"


def _event(incident: IncidentBrief) -> str:
    return "\n".join(
        [f"{_headline(incident)} [{incident.status}]", *cause_and_fix(incident.summary)]
    )


def _status(incidents: list[IncidentBrief]) -> list[str]:
    still_open = [each for each in incidents if each.is_open]
    ended = [each for each in reversed(incidents) if each not in still_open][:5]
    return [
        "\n".join(
            [title, *([f"- {_headline(each)} [{each.status}]" for each in group] or ["- none"])]
        )
        for title, group in (("Open now", still_open), ("Most recently ended", ended))
    ]
