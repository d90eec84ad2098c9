"""The words by which an incident is compared with others."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from incidents.extract.statements import MOST_QUOTED
from incidents.models import Incident
from incidents.recall.statements import Said, said_in
from incidents.record.replies import Presenter
from incidents.recurrences.vectors import cause_words
from memory.models import Kind, Origin

COUNTED_KINDS = (Kind.ROOT_CAUSE, Kind.FIX, Kind.WARNING_SIGN, Kind.GOTCHA, Kind.RULED_OUT)
_STATEMENTS_PER_KIND = 4


@dataclass(frozen=True)
class Words:
    # Blank if no cause is known.
    cause: str
    symptom: str
    service: UUID | None
    statements: list[Said]

    @property
    def digest(self) -> str:
        said = [(each.fact.pk, each.kind, each.text) for each in self.statements]
        everything = repr((self.cause, self.symptom, self.service, said))
        return hashlib.sha256(everything.encode()).hexdigest()[:32]


def words_of(incidents: Sequence[Incident]) -> dict[UUID, Words]:
    presenter = Presenter.of(incidents=incidents)
    return {incident.pk: _words(incident, presenter) for incident in incidents}


def _words(incident: Incident, presenter: Presenter) -> Words:
    summary = presenter.summary(incident.pk)
    # A fact that stands in for this incident's own is linked from its home.
    said = said_in({incident.pk: summary}, presenter)
    said = [each for each in said if each.fact.thread_id == incident.pk]
    prose = (fact.text for fact in presenter.in_force(incident.pk) if fact.origin == Origin.PROSE)
    cause, fix = (quote.text if quote else "" for quote in (summary.cause, summary.fix))
    symptom = [incident.title[:MOST_QUOTED], *([summary.symptom.text] if summary.symptom else [])]
    return Words(
        cause=cause_words(cause, fix, next(prose, "")),
        symptom="\n".join(dict.fromkeys(symptom)),
        service=incident.service_id,
        statements=[
            each
            for kind in COUNTED_KINDS
            for each in [e for e in said if e.kind == e.fact.kind == kind][:_STATEMENTS_PER_KIND]
        ],
    )
