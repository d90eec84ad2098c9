"""The brief view: the gist of each incident and fact, which is enough to act on."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from foundation.schema import Reply
from incidents.models import Incident, Status
from incidents.recall.excerpts import Excerpt, dead_ends_of, excerpt_of
from incidents.recall.fact_gists import FactGist, TrackRecord
from incidents.recall.replies import Outcome
from incidents.record.replies import CAUSE_AND_FIX, Presenter
from incidents.record.summary import Summary
from memory.facts.replies import Dispute
from memory.models import Kind

MOST_DEAD_ENDS = 3
MOST_WARNINGS = 2


class IncidentGist(Reply):
    id: UUID
    label: str
    title: str
    external_id: str | None
    occurred_at: datetime
    service: str | None
    status: Status
    summary: Summary
    track_record: TrackRecord | None = Field(description="Of the summary's fix, if it is stored.")
    disputes: list[Dispute] = Field(description="What contradicts its cause or fix.")
    dead_ends: list[Excerpt]
    warning_signs: list[Excerpt] = Field(description="With its gotchas.")
    left_out: int = Field(description="How many more dead ends and warning signs it has.")

    @property
    def memory_ids(self) -> set[UUID]:
        quoted = {pk for _, quote in self.summary if quote for pk in quote.memory_ids}
        return quoted | {each.id for each in (*self.dead_ends, *self.warning_signs)}


class MatchGist(Reply):
    score: float
    weak: bool
    why: str


class IncidentGistHit(MatchGist, IncidentGist):
    matched: Excerpt | None = Field(description="The entry that matched, if the summary lacks it.")


class FactGistHit(MatchGist, FactGist):
    pass


class SearchGistHit(FactGistHit):
    incident: IncidentGist | None


class SearchGist(Outcome):
    known_fix: FactGist | None
    results: list[SearchGistHit]


class RecallGist(Outcome):
    known_fix: FactGist | None
    incidents: list[IncidentGistHit]
    memories: list[FactGistHit] = Field(description="Only those of no close incident above.")


def incident_gist(incident: Incident, summary: Summary, presenter: Presenter) -> IncidentGist:
    lessons = presenter.lessons(incident.pk)
    quoted = summary.fix.memory_ids if summary.fix else []
    fix = next((fact for fact in lessons if fact.pk in quoted and fact.kind == Kind.FIX), None)
    contested = (fact for fact in lessons if fact.kind in CAUSE_AND_FIX)
    disputes = [each for fact in contested for each in presenter.disputes.get(fact.pk, ())]
    dead_ends = dead_ends_of(incident.pk, presenter)
    warnings = [f for kind in (Kind.WARNING_SIGN, Kind.GOTCHA) for f in lessons if f.kind == kind]
    return IncidentGist(
        id=incident.pk,
        label=incident.label,
        title=incident.title,
        external_id=incident.external_id or None,
        occurred_at=incident.occurred_at,
        service=incident.service.name if incident.service else None,
        status=Status(incident.status),
        summary=summary,
        track_record=TrackRecord.model_validate(fix) if fix else None,
        disputes=disputes[:1],
        dead_ends=dead_ends[:MOST_DEAD_ENDS],
        warning_signs=[excerpt_of(fact, presenter) for fact in warnings[:MOST_WARNINGS]],
        left_out=len(dead_ends[MOST_DEAD_ENDS:]) + len(warnings[MOST_WARNINGS:]),
    )
