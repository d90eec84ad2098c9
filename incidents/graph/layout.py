"""Lays an incident's neighbourhood out in rings: itself, one hop away, two hops away."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from incidents.graph.related import RelatedIncident

_RADII = {1: 66, 2: 116}
_MOST_NEAR = 6
_MOST_BEHIND_EACH = 2
_FAN = 0.5


@dataclass(frozen=True)
class Node:
    incident: RelatedIncident
    x: int
    y: int
    # Where its line starts.
    from_x: int = 0
    from_y: int = 0


def lay_out(related: Sequence[RelatedIncident]) -> list[Node]:
    near = [each for each in related if each.hops == 1][:_MOST_NEAR]
    behind: dict[UUID, list[RelatedIncident]] = {each.id: [] for each in near}
    for each in related:
        if each.hops == 2 and each.via in behind:
            behind[each.via].append(each)
    nodes = []
    for place, each in enumerate(near):
        angle = math.tau * place / len(near) - math.pi / 2
        x, y = _point(angle, 1)
        nodes.append(Node(each, x, y))
        further = behind[each.id][:_MOST_BEHIND_EACH]
        for step, other in enumerate(further):
            nodes.append(
                Node(other, *_point(angle + (step - (len(further) - 1) / 2) * _FAN, 2), x, y)
            )
    return nodes


def _point(angle: float, ring: int) -> tuple[int, int]:
    return round(math.cos(angle) * _RADII[ring]), round(math.sin(angle) * _RADII[ring])
