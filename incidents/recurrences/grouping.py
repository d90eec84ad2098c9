"""Groups incidents by cause, and by symptom only where no cause is known. No Django here."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean, median

import numpy as np

from incidents.recurrences.linkage import Group, Pair, Space, Verdicts, join
from memory.search.encoders import Vectors

_NEIGHBOURS = 12
_JUDGED = 3
_MOST_JARGON = 0.3  # As a cosine.
_ODD_BY = 1.5  # In log-odds.


@dataclass(frozen=True)
class Cuts:
    worth_judging: float
    verdict_weight: float
    # The log-odds that stand in for a verdict.
    unjudged: float
    same_cause: float
    same_symptom: float


# With `python -m training.judge.patterns`.
CHOSEN = Cuts(
    worth_judging=0.25, verdict_weight=0.06, unjudged=-4, same_cause=0.32, same_symptom=0.75
)


@dataclass(frozen=True)
class Grouping:
    # Of two or more, by number.
    groups: list[list[int]]
    # Those whose cause the judge finds unlike the rest of their group's. It is counted apart.
    odd: set[int]
    # The pairs that the judge should see, whether or not it has.
    worth_judging: set[Pair]


def group_incidents(
    causes: Vectors,
    symptoms: Vectors,
    services: Sequence[int],
    verdicts: Mapping[Pair, float],
    cuts: Cuts = CHOSEN,
) -> Grouping:
    """A row for each incident. In `causes` it is all zeros where none is known."""
    by_cause, wanted = _by_cause(Space(causes, services, _MOST_JARGON), Verdicts(verdicts), cuts)
    has_cause = np.asarray(causes.any(axis=1))
    space = Space(symptoms, services)
    groups = [replace(space.group(each), has_cause=any(has_cause[each])) for each in by_cause]
    group_of = {member: group for group in groups for member in group.members}

    def score(one: Group, other: Group) -> float:
        """Two known causes that differ stay apart, however alike they looked."""
        return -1 if one.has_cause and other.has_cause else space.likeness(one, other)

    near = list(space.nearest(_NEIGHBOURS, cuts.same_symptom))
    pairs = {pair for own in near for _, pair in own}
    # With one another first, or two known causes would share out the repeats of one alert.
    unexplained = [pair for pair in pairs if not has_cause[list(pair)].any()]
    for some in (unexplained, pairs):
        join(group_of, some, score, cuts.same_symptom)
    wanted |= {pair for own in near for _, pair in own[:_JUDGED]}
    found = [members for members in _members(group_of) if len(members) > 1]
    return Grouping(found, set(_odd_ones(found, verdicts)), wanted)


def _odd_ones(groups: list[list[int]], verdicts: Mapping[Pair, float]) -> Iterator[int]:
    numbers = {member: number for number, members in enumerate(groups) for member in members}
    said = defaultdict(list)
    for (one, other), odds in verdicts.items():
        if one in numbers and numbers[one] == numbers.get(other):
            said[one].append(odds)
            said[other].append(odds)
    for members in groups:
        if means := {member: mean(said[member]) for member in members if member in said}:
            least = min(0, median(means.values()) - _ODD_BY)
            yield from (member for member, odds in means.items() if odds < least)


def _by_cause(space: Space, verdicts: Verdicts, cuts: Cuts) -> tuple[list[list[int]], set[Pair]]:
    near = list(space.nearest(_NEIGHBOURS, cuts.worth_judging))
    group_of = {member: space.group([member]) for member in range(len(near))}

    def score(one: Group, other: Group) -> float:
        odds = verdicts.between(one, other, group_of)
        return space.likeness(one, other) + cuts.verdict_weight * (
            cuts.unjudged if odds is None else odds
        )

    pairs = [pair for _, pair in sorted({each for own in near for each in own}, reverse=True)]
    join(group_of, pairs, score, cuts.same_cause)
    wanted = {pair for own in near for _, pair in own[:_JUDGED]}
    return _members(group_of), wanted | set(
        _bridges(space, pairs, group_of, verdicts, cuts.worth_judging)
    )


def _bridges(
    space: Space, pairs: list[Pair], group_of: dict[int, Group], verdicts: Verdicts, least: float
) -> Iterator[Pair]:
    """Two halves of one large group may each have only their own as nearest neighbours."""
    seen = set()
    for pair in pairs:
        one, other = sides = [group_of[member] for member in pair]
        if one is other or frozenset(sides) in seen or min(len(g.members) for g in sides) == 1:
            continue
        seen.add(frozenset(sides))
        if space.likeness(one, other) >= least and verdicts.between(one, other, group_of) is None:
            yield pair


def _members(group_of: Mapping[int, Group]) -> list[list[int]]:
    return [sorted(group.members) for group in dict.fromkeys(group_of.values())]
