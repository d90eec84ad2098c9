"""Which incidents are one problem: the worker's groups, and what people said over them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from foundation.rows import fetch, id_array
from incidents.graph.jobs import SAME_FIX_WORKED
from incidents.models import PatternChoice

Says = PatternChoice.Says

_AMONG = """
    WITH given AS (SELECT unnest(%s::uuid[]) AS id)
    SELECT 'placed', incident_id, "group",
    CASE WHEN cause IS NULL THEN 'no cause' WHEN is_odd THEN 'odd' ELSE '' END
    FROM incidents_placement WHERE incident_id IN (TABLE given)
    UNION ALL
    SELECT 'chosen', incident_id, pattern, says FROM incidents_patternchoice
    WHERE incident_id IN (TABLE given)
    UNION ALL
    SELECT CASE WHEN NOT automatic THEN 'drawn' WHEN reason = %s THEN 'reused' ELSE 'alike' END,
    source_id, target_id, '' FROM memory_link
    WHERE source_id IN (TABLE given) AND target_id IN (TABLE given) AND type = 'recurrence_of'
    ORDER BY 1, 2, 3
"""


@dataclass(frozen=True)
class Problems:
    # For each incident, a key that those of one problem share.
    keys: dict[UUID, UUID]
    # The same for those whose causes were found to be one, or that a lead keeps together.
    causes: dict[UUID, UUID]
    # The keys of the patterns that a lead has changed.
    kept: set[UUID]
    # Pairs with the very same symptoms or fix, whatever their causes.
    repeats: set[frozenset[UUID]]

    def are_one(self, one: UUID, other: UUID) -> bool:
        """As someone sees it who has the symptom, and does not know the cause yet."""
        return self.keys[one] == self.keys[other] or frozenset((one, other)) in self.repeats


def problems_among(incident_ids: Collection[UUID]) -> Problems:
    """In one query. Ask only about current incidents."""
    rows = defaultdict(list)
    if len(incident_ids) > 1:
        for part, *row in fetch(_AMONG, id_array(incident_ids), SAME_FIX_WORKED):
            rows[part].append(row)
    # An incident's id could be the key of a group that it has since left.
    groups = {pk: _key(group) for pk, group, _ in rows["placed"] if group}
    explained = {pk for pk, _, mark in rows["placed"] if mark != "no cause"}
    typical = {pk for pk, group, mark in rows["placed"] if group and not mark}
    keys = {pk: groups.get(pk, pk) for pk in incident_ids}
    # Restarting cures many things, so a shared fix places only an incident that has no cause.
    for later, earlier, _ in rows["reused"]:
        if later not in explained and later not in groups:
            _unite(keys, later, earlier)
    for one, other, _ in rows["drawn"]:
        _unite(keys, one, other)
    keys = _as_chosen(keys, rows["chosen"])
    odd = {pk for pk, _, mark in rows["placed"] if mark == "odd"}
    # Naming a pattern says nothing of an odd one in it; adding an incident does.
    vouched = {pk for pk, _, says in rows["chosen"] if says == Says.ADDED}
    vouched |= {pk for pk, _, says in rows["chosen"] if says == Says.SEEN} - odd
    causes = {pk: keys[pk] for pk in typical | vouched}
    repeats = {frozenset(row[:2]) for row in (*rows["reused"], *rows["alike"])}
    return Problems(keys, causes, {pattern for _, pattern, _ in rows["chosen"]}, repeats)


def _key(group: UUID) -> UUID:
    return UUID(int=group.int ^ 1)


def _unite(keys: dict[UUID, UUID], one: UUID, other: UUID) -> None:
    old, new = keys[one], keys[other]
    keys.update({pk: new for pk, key in keys.items() if key == old})


def _as_chosen(keys: dict[UUID, UUID], choices: Iterable[list[Any]]) -> dict[UUID, UUID]:
    """A group follows most of the members that a lead saw; one that was moved goes alone."""
    votes: dict[UUID, Counter[UUID]] = defaultdict(Counter)
    pinned, removed = {}, set()
    for pk, pattern, says in choices:
        if says == Says.REMOVED:
            removed.add((pk, pattern))
        else:
            pinned[pk] = pattern
        if says == Says.SEEN:
            votes[keys[pk]][pattern] += 1
    followed = {key: patterns.most_common(1)[0][0] for key, patterns in votes.items()}
    chosen = {pk: followed.get(key, key) for pk, key in keys.items()}
    return {pk: pk if (pk, key) in removed else key for pk, key in chosen.items()} | pinned
