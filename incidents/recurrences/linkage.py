"""Average linkage over vectors, services and the judge's verdicts. No Django here.

Averaging is what prevents a catch-all: one close pair cannot chain two groups together.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from memory.search.encoders import Vectors

SAME_SERVICE = 0.2
NO_SERVICE = -1
_FEW = 10
_MOST_USUAL = 0.15
_ROWS_AT_ONCE = 256
# An offer that has lost less than this keeps its turn, or a large group would requeue thousands.
_SLACK = 0.01

Pair = tuple[int, int]


@dataclass(eq=False)
class Group:
    members: list[int]
    total: Vectors
    services: Counter[int]
    has_cause: bool = False


class Space:
    """Unit vectors, each with the number of its service. A row of zeros is near to nothing."""

    def __init__(self, vectors: Vectors, services: Sequence[int], most_jargon: float = 0) -> None:
        self._vectors, self._services = vectors, np.array(services)
        self._is_known = np.asarray(vectors.any(axis=1))
        self._usual = _usual_cosine(vectors[self._is_known], _MOST_USUAL)
        self._bonus = {service: self._bonus_of(service, most_jargon) for service in set(services)}

    def _bonus_of(self, service: int, most_jargon: float) -> float:
        """A service that is a whole team says little of causes, and its jargon passes for one."""
        if service == NO_SERVICE:
            return 0.0
        own = self._services == service
        bonus = SAME_SERVICE * min(1, _FEW / int(own.sum())) ** 0.5
        # The jargon of a service that is most of the project is already in the usual.
        if not most_jargon or own.mean() > 0.5:
            return bonus
        usual = _usual_cosine(self._vectors[own & self._is_known], most_jargon)
        return bonus - max(usual - self._usual, 0)

    def group(self, members: list[int]) -> Group:
        services = Counter(self._services[members].tolist())
        return Group(members, self._vectors[members].sum(axis=0), services)

    def likeness(self, one: Group, other: Group) -> float:
        """The mean, over all pairs of their members, of the cosine and the service's bonus."""
        few, many = sorted((one.services, other.services), key=len)
        bonus = sum(count * many[name] * self._bonus[name] for name, count in few.items())
        pairs = len(one.members) * len(other.members)
        return (float(one.total @ other.total) + bonus) / pairs - self._usual

    def nearest(self, most: int, least: float) -> Iterator[list[tuple[float, Pair]]]:
        """For each vector, its likeness to the nearest few, nearest first."""
        count = len(self._vectors)
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, count))
            services = self._services[rows]
            bonus = np.array([self._bonus[each] for each in services.tolist()], dtype=np.float32)
            scores = self._vectors[rows] @ self._vectors.T - self._usual
            scores += bonus[:, None] * (services[:, None] == self._services)
            scores[~self._is_known[rows]] = scores[:, ~self._is_known] = -1
            scores[rows - start, rows] = -1
            for row, own in zip(rows.tolist(), scores, strict=True):
                near = np.flatnonzero(own >= least)
                best = near[np.argsort(-own[near], kind="stable")[:most]].tolist()
                yield [(float(own[each]), (min(row, each), max(row, each))) for each in best]


def _usual_cosine(vectors: Vectors, most: float) -> float:
    """What a team's stack and style give any two of its incidents.

    From the low end and capped, since most of a project may be one problem.
    """
    sample = vectors[:: len(vectors) // _ROWS_AT_ONCE + 1]
    if len(sample) <= _FEW:
        return 0.0
    return float(np.clip(np.quantile(sample @ sample.T, 0.25), 0, most))


class Verdicts:
    """What the judge said of some pairs, as log-odds that they share a cause."""

    def __init__(self, pairs: Mapping[Pair, float]) -> None:
        self._of: dict[int, dict[int, float]] = {}
        for (one, other), odds in pairs.items():
            self._of.setdefault(one, {})[other] = self._of.setdefault(other, {})[one] = odds

    def between(self, one: Group, other: Group, group_of: Mapping[int, Group]) -> float | None:
        few, many = sorted((one, other), key=lambda group: len(group.members))
        said = (each for member in few.members for each in self._of.get(member, {}).items())
        found = [odds for member, odds in said if group_of[member] is many]
        return mean(found) if found else None


def join(
    group_of: dict[int, Group],
    pairs: Iterable[Pair],
    score: Callable[[Group, Group], float],
    least: float,
) -> None:
    """Joins the groups of these pairs, best first, while their score is at least `least`."""
    offers = [
        (-score(group_of[one], group_of[other]), one, other)
        for one, other in pairs
        if group_of[one] is not group_of[other]
    ]
    heapq.heapify(offers)
    while offers and -offers[0][0] >= least:
        offered, one, other = heapq.heappop(offers)
        few, many = sorted((group_of[one], group_of[other]), key=lambda group: len(group.members))
        if few is many:
            continue
        if (now := score(few, many)) < max(-offered - _SLACK, least):
            heapq.heappush(offers, (-now, one, other))
            continue
        many.members += few.members
        many.total = many.total + few.total
        many.services += few.services
        many.has_cause |= few.has_cause
        group_of.update(dict.fromkeys(few.members, many))
