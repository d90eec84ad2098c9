"""What several incidents add up to: causes, fixes, things to check and dead ends."""

from collections.abc import Sequence

from foundation.schema import Reply
from incidents.models import Incident
from incidents.recall.statements import Statement, Statements
from incidents.record.replies import Presenter
from memory.models import Kind

MOST_PER_PART = 3


class Briefing(Reply):
    incident_count: int
    likely_causes: list[Statement]
    fixes_that_worked: list[Statement]
    check_first: list[Statement]
    dead_ends: list[Statement]

    @property
    def has_content(self) -> bool:
        return any((self.likely_causes, self.fixes_that_worked, self.check_first, self.dead_ends))


def statements_for(incidents: Sequence[Incident], presenter: Presenter) -> Statements:
    facts = [fact for incident in incidents for fact in presenter.in_force(incident.pk)]
    return Statements(facts, presenter.disputes, presenter.has_worked)


def brief(incidents: Sequence[Incident], presenter: Presenter, statements: Statements) -> Briefing:
    facts = [fact for incident in incidents for fact in presenter.in_force(incident.pk)]

    def top(*kinds: Kind) -> list[Statement]:
        stated = statements.about(facts, *kinds, out_of=len(incidents), most=MOST_PER_PART)
        return [statement for statement in stated if statement.count]

    return Briefing(
        incident_count=len(incidents),
        likely_causes=top(Kind.ROOT_CAUSE),
        fixes_that_worked=top(Kind.FIX),
        check_first=top(Kind.WARNING_SIGN, Kind.GOTCHA),
        dead_ends=top(Kind.RULED_OUT),
    )
