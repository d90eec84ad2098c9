"""Follows links outwards from an incident or an attempt."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db import connection

from memory.models import Link

MOST_HOPS = 3

# Each hop keeps only the strongest few links, so a dense cluster cannot blow the walk up.
_WALK = """
    WITH RECURSIVE walk (node, visited, types, reasons, strength) AS (
        SELECT start, ARRAY[start], ARRAY[]::text[], ARRAY[]::text[], 1.0::float
        FROM unnest(%(starts)s::uuid[]) AS start
      UNION ALL
        SELECT step.node, visited || step.node, types || step.type, reasons || step.reason,
               strength * step.score
        FROM walk, LATERAL (
            SELECT * FROM (
                SELECT DISTINCT ON (other.id) other.id AS node, link.type, link.reason, link.score
                FROM memory_link link
                JOIN {nodes} other ON other.id =
                    CASE link.source_id WHEN walk.node THEN link.target_id ELSE link.source_id END
                WHERE (link.source_id = walk.node OR link.target_id = walk.node)
                  AND link.project_id = %(project)s AND other.project_id = %(project)s
                  AND other.state = 'current' AND other.id <> ALL(visited) {shared}
                  AND link.type = ANY(%(types)s)
                  AND (link.type <> ALL(%(first_hop_only)s) OR cardinality(visited) = 1)
                ORDER BY other.id, array_position(%(types)s::text[], link.type)
            ) nearest ORDER BY score DESC LIMIT 15
        ) step
        WHERE cardinality(visited) <= %(hops)s AND NOT types && %(first_hop_only)s::text[]
    )
    SELECT DISTINCT ON (node) node, visited, types, reasons, strength FROM walk
    WHERE node <> ALL(%(starts)s::uuid[])
    ORDER BY node, cardinality(visited), strength DESC
"""
# Most telling first: of several links between two nodes, the first of these names the step.
_FOLLOWED = [
    Link.Type.RECURRENCE_OF,
    Link.Type.RELATED_TO,
    Link.Type.SIMILAR_TO,
    Link.Type.SAME_ERROR,
    Link.Type.SAME_FIX,
    Link.Type.SAME_SERVICE,
]


@dataclass(frozen=True)
class Route:
    end: UUID
    # From the start to the end, both included; one more than `types` and `reasons`.
    nodes: list[UUID]
    types: list[str]
    reasons: list[str]
    strength: float

    @property
    def hops(self) -> int:
        return len(self.types)

    @property
    def steps(self) -> list[str]:
        return [describe_step(*step) for step in zip(self.types, self.reasons, strict=True)]


def describe_step(link_type: str, reason: str) -> str:
    is_pattern = link_type in (Link.Type.SAME_ERROR, Link.Type.SAME_FIX)
    return reason if is_pattern else link_type.upper()


def walk(project_id: UUID, level: str, starts: Collection[UUID], hops: int) -> list[Route]:
    """The shortest route to each current thread or fact within reach, nearest first."""
    nodes = "memory_thread" if level == Link.Level.THREAD else "memory_memory"
    # People's links to a restricted incident stay. A restricted fact has no links.
    shared = "AND NOT other.restricted" if level == Link.Level.THREAD else ""
    with connection.cursor() as cursor:
        cursor.execute(
            _WALK.format(nodes=nodes, shared=shared),
            {
                "project": project_id,
                "starts": list(starts),
                "hops": min(hops, MOST_HOPS),
                "types": [each.value for each in _FOLLOWED],
                "first_hop_only": [Link.Type.SAME_SERVICE.value],
            },
        )
        routes = [Route(*row) for row in cursor.fetchall()]
    return sorted(routes, key=lambda route: (route.hops, -route.strength, route.end))
