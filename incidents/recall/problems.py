"""Which incidents are one problem: the worker's groups, and what people said over them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from uuid import UUID

from foundation.rows import fetch, id_array
from incidents.graph.jobs import SAME_FIX_WORKED
from incidents.models import PatternChoice

Says = PatternChoice.Says

# All of the project's choices, since one about another incident may decide where a group goes.
# One about a merged incident holds for its survivor, whose own come last and so prevail.
_AMONG = """
    WITH RECURSIVE given AS (SELECT unnest(%s::uuid[]) AS id),
    choices AS (
        SELECT incident_id AS id, pattern, says, 0 AS merges FROM incidents_patternchoice
        WHERE project_id IN (SELECT project_id FROM memory_thread WHERE id IN (TABLE given))
        UNION ALL
        SELECT superseded_by_id, pattern, says, merges + 1
        FROM choices JOIN memory_thread USING (id) WHERE superseded_by_id IS NOT NULL
    ),
    chosen AS (
        SELECT DISTINCT ON (id, pattern) id, pattern, says, merges
        FROM choices JOIN memory_thread USING (id) WHERE state = 'current' AND NOT restricted
        ORDER BY id, pattern, merges
    )
    SELECT 'placed', incident_id, "group",
    CASE WHEN cause IS NULL THEN 'no cause' WHEN is_odd THEN 'odd' ELSE '' END, 0
    FROM incidents_placement WHERE incident_id IN (TABLE given UNION SELECT id FROM chosen)
    UNION ALL
    SELECT 'chosen', id, pattern, says, merges FROM chosen
    UNION ALL
    SELECT CASE WHEN NOT automatic THEN 'drawn' WHEN reason = %s THEN 'reused' ELSE 'alike' END,
    source_id, target_id, '', 0 FROM memory_link
    WHERE source_id IN (TABLE given) AND target_id IN (TABLE given) AND type = 'recurrence_of'
    ORDER BY 1, 5 DESC, 2, 3
"""


@dataclass(frozen=True)
class Problems:
    # For each incident, a key that those of one problem share.
    keys: dict[UUID, UUID]
    # The same for those whose causes were found to be one, or that a lead put together.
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
        for part, *row, _ in fetch(_AMONG, id_array(incident_ids), SAME_FIX_WORKED):
            rows[part].append(row)
    # An incident's id could be the key of a group that it has since left.
    groups = {pk: _key(group) for pk, group, _ in rows["placed"] if group}
    marks = {pk: mark for pk, _, mark in rows["placed"]}
    said = {(pk, pattern): says for pk, pattern, says in rows["chosen"]}
    pinned = {pk: pattern for (pk, pattern), says in said.items() if says != Says.REMOVED}
    seen = {pk: pattern for pk, pattern in pinned.items() if said[pk, pattern] == Says.SEEN}
    followed = _patterns_followed(seen, groups)
    placed = {pk: groups.get(pk, pk) for pk in incident_ids}
    by_cause = {pk: followed.get(key, key) for pk, key in placed.items()}
    # Restarting cures many things, so a shared fix places only an incident that has no cause.
    links = [
        (later, earlier)
        for later, earlier, _ in rows["reused"]
        if marks.get(later, "no cause") == "no cause" and later not in groups
    ]
    links += [(one, other) for one, other, _ in rows["drawn"]]
    kept = {pattern for _, pattern in said}
    keys = {
        pk: pinned.get(pk, pk if (pk, key) in said else key)
        for pk, key in _united(by_cause, links, kept).items()
    }
    # A link says that a problem came back, which is less than that its cause did.
    causes = {
        pk: key
        for pk, key in by_cause.items()
        if key != pk and not marks.get(pk) and said.get((pk, key)) != Says.REMOVED
    }
    causes |= {pk: keys[pk] for pk in incident_ids if pk in pinned and pk not in seen}
    repeats = {frozenset(row[:2]) for row in (*rows["reused"], *rows["alike"])}
    return Problems(keys, causes, kept, repeats)


def _key(group: UUID) -> UUID:
    return UUID(int=group.int ^ 1)


def _patterns_followed(seen: Mapping[UUID, UUID], groups: Mapping[UUID, UUID]) -> dict[UUID, UUID]:
    """The worker's groups that carry on a lead's pattern. One stray member takes no group along."""
    sizes = Counter(seen.values())
    votes = Counter((groups.get(pk, pk), pattern) for pk, pattern in seen.items())
    return {
        group: pattern
        for (group, pattern), count in reversed(votes.most_common())
        if count > 1 or sizes[pattern] == 1
    }


def _united(
    keys: Mapping[UUID, UUID], links: Iterable[tuple[UUID, UUID]], kept: set[UUID]
) -> dict[UUID, UUID]:
    """Linked incidents share a key. That of a lead's pattern stays, so two of those stay apart."""
    now: dict[UUID, UUID] = {}

    def root(key: UUID) -> UUID:
        while key in now:
            now[key] = now.get(now[key], now[key])  # Keeps long chains short.
            key = now[key]
        return key

    for link in links:
        old, new = sorted((root(keys[pk]) for pk in link), key=kept.__contains__)
        if old != new and old not in kept:
            now[old] = new
    return {pk: root(key) for pk, key in keys.items()}
