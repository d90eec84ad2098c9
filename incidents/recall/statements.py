"""Groups facts that say the same thing, and counts them. Every statement cites its facts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from uuid import UUID

from foundation.rows import fetch, id_array
from foundation.schema import Reply
from incidents.graph.clusters import cluster
from memory.models import Kind, Memory
from memory.text.normalise import exact_form

# Low, since every link here already joins two facts that say the same.
_LEAST_MEAN_LIKENESS = 0.25

_SIMILAR_AMONG = """
    SELECT source_id, target_id, score FROM memory_link
    WHERE type = 'similar_to' AND source_id = ANY(%s) AND target_id = ANY(%s)
"""


class Statement(Reply):
    # The words of the most typical fact, unchanged.
    text: str
    kind: str
    # Such as "4 of 5 had this cause".
    tally: str
    count: int
    project: str
    incidents: list[str]
    memory_ids: list[UUID]
    disputed: bool
    verified: bool

    @property
    def citation(self) -> str:
        return ", ".join(self.incidents) or f"fact {self.memory_ids[0]}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


class Statements:
    """Statements about some facts, whose links are read in one query."""

    def __init__(
        self,
        facts: Iterable[Memory],
        disputed: Collection[UUID],
        has_worked: Callable[[Memory], bool],
    ) -> None:
        self._disputed, self._has_worked = disputed, has_worked
        facts = [fact for fact in facts if fact.kind != Kind.NOTE]
        ids = [fact.pk for fact in facts] if len({f.thread_id for f in facts}) > 1 else []
        links = fetch(_SIMILAR_AMONG, id_array(ids), id_array(ids)) if ids else []
        self._alike: dict[UUID, dict[UUID, float]] = defaultdict(dict)
        for source, target, score in links:
            self._alike[source][target] = self._alike[target][source] = score or 0.0

    def about(
        self, facts: Sequence[Memory], *kinds: Kind, out_of: int = 0, most: int | None = None
    ) -> list[Statement]:
        """Most counted first, then in the order of `facts`. `out_of` is the number of incidents."""
        chosen = [fact for fact in dict.fromkeys(facts) if fact.kind in kinds]
        groups = sorted(self._groups(chosen), key=lambda group: -self._count(group))
        return [self._statement(group, out_of) for group in groups[:most]]

    def _count(self, group: list[Memory]) -> int:
        """The places where it was so; for a fix, where it worked."""
        if group[0].kind != Kind.FIX:
            return len({fact.thread_id or fact.pk for fact in group})
        places = {fact.thread_id or fact.pk for fact in group if self._has_worked(fact)}
        return len(places.union(*(fact.worked_in for fact in group)))

    def _groups(self, facts: list[Memory]) -> list[list[Memory]]:
        by_wording: dict[str, list[Memory]] = defaultdict(list)
        for fact in facts:
            by_wording[exact_form(fact.text)].append(fact)
        wording = {fact.pk: words for words, same in by_wording.items() for fact in same}
        edges = [
            (words, wording[other], score)
            for pk, words in wording.items()
            for other, score in self._alike[pk].items()
            if other in wording
        ]
        for words in cluster(edges, _LEAST_MEAN_LIKENESS):
            for earlier, later in pairwise(sorted(words, key=list(by_wording).index, reverse=True)):
                by_wording[later] += by_wording.pop(earlier)
        return list(by_wording.values())

    def _statement(self, group: list[Memory], out_of: int) -> Statement:
        def typicality(fact: Memory) -> tuple[bool, int, float]:
            shared = sum(self._alike[fact.pk].get(other.pk, 0.0) for other in group)
            return fact.pk not in self._disputed, fact.worked_count, shared

        typical, count = max(group, key=typicality), self._count(group)
        labels = [fact.thread.label for fact in group if fact.thread and fact.thread.label]
        return Statement(
            text=typical.text,
            kind=typical.kind,
            tally=_tally(typical, group, count, out_of),
            count=count,
            project=typical.project.slug,
            incidents=list(dict.fromkeys(labels)),
            memory_ids=[typical.pk, *(fact.pk for fact in group if fact is not typical)],
            disputed=any(fact.pk in self._disputed for fact in group),
            verified=typical.verified_at is not None,
        )


def _tally(typical: Memory, group: list[Memory], count: int, out_of: int) -> str:
    if typical.kind == Kind.FIX:
        failures = len({thread for fact in group for thread in fact.failed_in})
        worked = f"worked {times(count)}" if count else "not yet known to have worked"
        return worked + (f", failed {times(failures)}" if failures else "")
    if typical.kind == Kind.RULED_OUT:
        often = " every time" if count == out_of > 1 else f" {times(count)}" if count > 1 else ""
        return f"ruled out{often}" + (f", because {typical.evidence}" if typical.evidence else "")
    if typical.kind == Kind.ROOT_CAUSE and out_of > 1:
        return f"{count} of {out_of} had this cause"
    return f"seen {times(count)}" if count > 1 else ""
