"""A pattern as callers see it."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from django.utils import timezone
from pydantic import Field

from accounts.actor import Actor
from foundation.schema import Reply
from incidents.models import Incident
from incidents.recall.briefing import Briefing, brief
from incidents.recall.statements import Statement, Statements, said_in
from incidents.record.follow_ups import FollowUpOut, open_follow_ups_in
from incidents.record.queries import load_incidents
from incidents.record.replies import IncidentBrief, Presenter
from incidents.synthesis.patterns.queries import Group
from memory.access_log import log_read
from memory.models import Basis
from precedent_client.sentences import shorten

_FEWEST_FOR_A_TREND = 3
# Repeats within a day or two are one bad night.
_SHORTEST_PERIOD_DAYS = 2


class Trend(Reply):
    """The time since the first incident, in two halves."""

    direction: Literal["rising", "steady", "falling", "unknown"]
    period_days: int
    recent: int
    earlier: int

    @property
    def period(self) -> str:
        days = self.period_days
        if days >= 720:
            return f"{round(days / 365)} years"
        return f"{round(days / 30)} months" if days >= 60 else f"{days} days"


class Pattern(Briefing):
    # The id of its earliest incident.
    id: UUID
    title: str = Field(description="Its name or, without one, a typical incident's title.")
    name: str | None = Field(description="What a lead called it.")
    summary: str
    services: list[str]
    first_seen: datetime
    last_seen: datetime
    trend: Trend
    # Summed over the `timed_incidents` that have both a start and an end.
    minutes_lost: int
    timed_incidents: int
    # Oldest first.
    incidents: list[IncidentBrief]

    @property
    def unheeded(self) -> list[FollowUpOut]:
        """The open follow-ups that the problem has come back despite."""
        return [f for f in self.open_follow_ups if f.incident_occurred_at < self.last_seen]

    @property
    def time_lost(self) -> str:
        hours, minutes = divmod(self.minutes_lost, 60)
        return f"{hours} h {minutes} min" if hours else f"{minutes} min"


class PatternChanged(Reply):
    change_id: UUID
    pattern: Pattern | None = Field(description="Null once fewer than two incidents are left.")
    redacted: list[str]


def present_patterns(actor: Actor, groups: Sequence[Group]) -> list[Pattern]:
    incidents = load_incidents([actor.project.pk], [pk for group in groups for pk in group.members])
    presenter = Presenter.of(incidents=list(incidents.values()))
    said = [said_in({pk: presenter.summary(pk) for pk in g.members}, presenter) for g in groups]
    causes = {pk: cause for group in groups for pk, cause in group.causes.items()}
    statements = Statements((each for its_own in said for each in its_own), presenter, causes)
    log_read(actor, "patterns", [], threads=incidents.keys())
    undone = open_follow_ups_in(incidents.keys())
    patterns = []
    for group, its_own in zip(groups, said, strict=True):
        members = [incidents[pk] for pk in group.members]
        briefing = brief(its_own, len(members), statements)
        briefing.open_follow_ups = [each for each in undone if each.incident_id in group.members]
        patterns.append(
            Pattern(
                **vars(briefing),
                id=members[0].pk,
                title=group.name or typical_title(members),
                name=group.name or None,
                summary=_summary(briefing),
                services=sorted({each.service.name for each in members if each.service}),
                first_seen=members[0].occurred_at,
                last_seen=group.last_seen,
                trend=trend_of([each.occurred_at for each in members], timezone.now()),
                minutes_lost=round(sum(group.minutes)),
                timed_incidents=len(group.minutes),
                incidents=[presenter.brief(each) for each in members],
            )
        )
    return patterns


def trend_of(moments: Sequence[datetime], now: datetime) -> Trend:
    half = (max(now, *moments) - min(moments)) / 2
    recent = sum(moment > min(moments) + half for moment in moments)
    earlier = len(moments) - recent
    trend = Trend(direction="steady", period_days=half.days, recent=recent, earlier=earlier)
    if len(moments) < _FEWEST_FOR_A_TREND or half.days < _SHORTEST_PERIOD_DAYS:
        trend.direction = "unknown"
    elif recent >= max(2 * earlier, earlier + 2):
        trend.direction = "rising"
    elif earlier >= max(2 * recent, recent + 3):  # The first incident is always an earlier one.
        trend.direction = "falling"
    return trend


def typical_title(members: Sequence[Incident]) -> str:
    """The one whose words most others share."""
    words = {each.title: set(each.title.casefold().split()) for each in members}
    uses = Counter(word for each in members for word in words[each.title])
    return max(words, key=lambda t: sum(map(uses.__getitem__, words[t])) / (len(words[t]) + 1))


def _summary(briefing: Briefing) -> str:
    """Only what two or more of the incidents share."""
    firsts = [*briefing.likely_causes[:1], *briefing.fixes_that_worked[:1], *briefing.dead_ends[:1]]
    shared = [_sentence(each) for each in firsts if each.count > 1]
    alone = f"{briefing.incident_count} incidents look alike; no cause or fix is recorded twice."
    return " ".join(shared) or alone


def _sentence(statement: Statement) -> str:
    tally = statement.tally.partition(", because")[0].capitalize()
    basis = f" ({statement.standing})" if statement.basis == Basis.INFERRED else ""
    return f"{tally}{basis}: {shorten(statement.text, 200).rstrip('.')}."
