"""A digest in words, in each of its four formats. Only the joining words are ours."""

from collections.abc import Sequence

from foundation.schema import Reply
from incidents.recall.statements import Statement
from incidents.record.replies import IncidentBrief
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


def one_line(text: str) -> str:
    return shorten(" ".join(text.split()), _LONGEST_LINE)


def write(form: str, subject: str, sections: list[Section], incidents: list[IncidentBrief]) -> str:
    subject = one_line(subject)
    if not sections and not incidents:
        return f"Nothing is known about {subject}."
    parts = {
        "structured": _listed(sections),
        "narrative": [_paragraph(section) for section in sections],
        "timeline": [*map(_event, incidents), *_listed(sections, _STANDING)],
        "status-report": [*_status(incidents), *_listed(sections)],
    }[form]
    return "\n\n".join([_opening(subject, incidents), *parts])


def _opening(subject: str, incidents: list[IncidentBrief]) -> str:
    if not incidents:
        return f"{subject}: no incidents on record."
    first, last = (f"{each.occurred_at:%Y-%m-%d}" for each in (incidents[0], incidents[-1]))
    if len(incidents) == 1:
        return f"{subject}: 1 incident, on {first}."
    return f"{subject}: {len(incidents)} incidents from {first} to {last}."


def _cited(statement: Statement) -> str:
    notes = [
        one_line(statement.tally),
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
    details = {"Cause": incident.root_cause, "Fix": incident.fix}
    lines = [f"  {name}: {one_line(text)}" for name, text in details.items() if text]
    return "\n".join([f"{_headline(incident)} [{incident.status}]", *lines])


def _status(incidents: list[IncidentBrief]) -> list[str]:
    still_open = [each for each in incidents if each.is_open]
    ended = [each for each in reversed(incidents) if each not in still_open][:5]
    return [
        "\n".join(
            [title, *([f"- {_headline(each)} [{each.status}]" for each in group] or ["- none"])]
        )
        for title, group in (("Open now", still_open), ("Most recently ended", ended))
    ]
