"""Average-linkage clustering on a sparse similarity graph."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)

# Each node has only its nearest few links, so it cannot be asked for more than this many.
_LINKS_EXPECTED = 3


def cluster(edges: Iterable[tuple[Node, Node, float]], least: float) -> list[list[Node]]:
    """Groups of two or more whose mean similarity is at least `least`; a missing edge is zero.

    Averaging is what prevents a catch-all: one good link cannot chain two groups together.
    """
    numbers: dict[Node, int] = {}
    totals: dict[int, dict[int, float]] = defaultdict(dict)
    for one, other, score in edges:
        a, b = (numbers.setdefault(node, len(numbers)) for node in (one, other))
        if a != b:
            totals[a][b] = totals[b][a] = max(score, totals[a].get(b, 0.0))
    groups = {number: [node] for node, number in numbers.items()}

    def offer(a: int, b: int) -> tuple[float, int, int]:
        small, large = sorted((len(groups[a]), len(groups[b])))
        return -totals[a][b] / (small * min(large, _LINKS_EXPECTED)), a, b

    offers = [offer(a, b) for a in totals for b in totals[a] if a < b]
    heapq.heapify(offers)
    merged = len(numbers)
    while offers and -offers[0][0] >= least:
        _, a, b = heapq.heappop(offers)
        if a not in groups or b not in groups:
            continue
        groups[merged] = groups.pop(a) + groups.pop(b)
        for neighbour in (totals[a].keys() | totals[b].keys()) & groups.keys():
            total = totals[a].get(neighbour, 0.0) + totals[b].get(neighbour, 0.0)
            totals[merged][neighbour] = totals[neighbour][merged] = total
            heapq.heappush(offers, offer(neighbour, merged))
        merged += 1
    return [members for members in groups.values() if len(members) > 1]
