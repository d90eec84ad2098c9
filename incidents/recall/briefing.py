"""What several incidents add up to: causes, fixes, things to check and dead ends."""

from collections.abc import Iterable, Sequence
from itertools import islice

from pydantic import Field

from foundation.schema import Reply
from incidents.recall.statements import Said, Statement, Statements, count_of, terms_of
from incidents.record.follow_ups import FollowUpOut
from memory.models import Basis, Kind, Memory

MOST_PER_PART = 3


class Briefing(Reply):
    incident_count: int
    likely_causes: list[Statement]
    fixes_that_worked: list[Statement]
    check_first: list[Statement]
    dead_ends: list[Statement]
    open_follow_ups: list[FollowUpOut] = Field(
        [], description="What they left to do, still undone."
    )

    @property
    def has_content(self) -> bool:
        return any((self.likely_causes, self.fixes_that_worked, self.check_first, self.dead_ends))

    @property
    def has_recurrence(self) -> bool:
        parts = (self.likely_causes, self.fixes_that_worked, self.check_first, self.dead_ends)
        return any(statement.count > 1 for part in parts for statement in part[:1])

    @property
    def has_only_inferred_fixes(self) -> bool:
        return all(fix.basis == Basis.INFERRED for fix in self.fixes_that_worked)


def brief(
    said: Sequence[Said], out_of: int, statements: Statements, known_fix: Memory | None = None
) -> Briefing:
    """`out_of` is the number of incidents. The known fix leads, however often others worked."""

    def top(groups: Iterable[list[Said]]) -> list[Statement]:
        return [statements.statement(group, out_of) for group in islice(groups, MOST_PER_PART)]

    dead_ends = statements.groups(said, Kind.RULED_OUT)
    candidates = [group for group in statements.groups(said, Kind.FIX) if count_of(group)]
    candidates.sort(key=lambda group: all(each.fact != known_fix for each in group))
    fixes: list[Statement] = []
    for group in candidates:
        if len(fixes) == MOST_PER_PART:
            break
        wordings = {each.wording for each in group}
        failed_in = {e.place for dead_end in dead_ends for e in dead_end if e.wording in wordings}
        is_known = any(each.fact == known_fix for each in group)
        if is_known or len(failed_in) <= count_of(group):
            fixes.append(statements.statement(group, out_of, failed_in))
            dead_ends = [each for each in dead_ends if not _retells(each, group)]
    return Briefing(
        incident_count=out_of,
        likely_causes=top(statements.groups(said, Kind.ROOT_CAUSE)),
        fixes_that_worked=fixes,
        check_first=top(statements.groups(said, Kind.WARNING_SIGN, Kind.GOTCHA)),
        dead_ends=top(dead_ends),
    )


def _retells(dead_end: list[Said], fix: list[Said]) -> bool:
    """Whether it is that fix, perhaps with how it failed: "restarted the pods, no change"."""
    if {each.wording for each in dead_end} & {each.wording for each in fix}:
        return True
    remedies = [terms for each in fix if len(terms := terms_of(each)) > 1]
    return any(remedy <= terms_of(each) for each in dead_end for remedy in remedies)
