"""A logged search, run again on the memory of its time, for one fact."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import Q

from accounts.actor import Actor
from foundation.errors import Invalid
from incidents.recall.schemas import RecallRequest
from incidents.recall.trust import standing_of, with_trust
from memory.access_log import AUTOMATIC, MEM0_FILTER, THRESHOLD
from memory.facts import mem0_filters
from memory.facts.filters import SCOPE_IDS, FactFilter
from memory.models import Access, Kind, Revision, State
from memory.search.engine import rank
from memory.trace.queries import as_written, moment_seen

# How far down a replay looks for the fact.
_DEPTH = 200
_STATES = ("state", "expiry", "lapsed")
# The column that each filter reads, where an edit can correct it.
_COLUMNS = {
    **{name: name for name in ("service", "environment", "kind", "topics", *SCOPE_IDS)},
    **dict.fromkeys(("exclude_topics", "categories"), "topics"),
    **dict.fromkeys(("after", "before", "recent", "created_at", "timestamp"), "occurred_at"),
    "keywords": "text",
    "metadata": "metadata",
}
_LONGEST_SHOWN = 300


@dataclass(frozen=True)
class Condition:
    """One of those that a search set."""

    name: str
    # As the caller put it.
    shown: str
    rows: Q
    metadata_key: str = ""

    @property
    def is_of_state(self) -> bool:
        return self.name in _STATES

    def passes(self, revision: Revision) -> bool:
        return Revision.objects.filter(self.rows, pk=revision.pk).exists()

    def found_in(self, revision: Revision) -> str | None:
        """What the fact held where this looked, in words."""
        if not (column := _COLUMNS.get(self.name)):
            return None
        value = getattr(revision, column)
        if column == "metadata":
            column, value = f"metadata.{self.metadata_key}", value.get(self.metadata_key)
        elif column == "service":
            value = value and value.name
        elif column == "occurred_at":
            column, value = "date", value.isoformat(timespec="seconds")
        if value in (None, "", []):
            return f"no {column}"
        return f"{column}={as_written(value)[:_LONGEST_SHOWN]}"


@dataclass(frozen=True)
class Place:
    rank: int
    score: float
    # Those that the fact shares with the query.
    words: frozenset[str]
    # Whether the limit takes in the fact or, in a recall, its incident.
    within_limit: bool


class Replay:
    def __init__(self, actor: Actor, search: Access) -> None:
        self.actor, self.search, self.moment = actor, search, moment_seen(search)
        given = dict(search.filters)
        self.threshold: float = given.pop(THRESHOLD, 0)
        given.pop(AUTOMATIC, None)
        self._mem0 = given.pop(MEM0_FILTER, {})
        self.request = RecallRequest.model_validate(given | {"as_of": self.moment, "query": "-"})

    @cached_property
    def conditions(self) -> list[Condition]:
        chosen = self.request.chosen() | {"system": self.request.system}
        found = []
        for name, condition in self.request.as_filter().conditions(recall=True).items():
            name = "system" if name == "other" else name
            found.append(Condition(name, f"{name}={as_written(chosen.get(name))}", condition))
        for clause in mem0_filters.clauses(self._mem0):
            [(name, value)] = clause.items()
            shown = f"mem0's {as_written(clause)[:_LONGEST_SHOWN]}"
            key = next(iter(value)) if name == "metadata" else ""
            # Redaction or a purge may have left a clause unreadable.
            with suppress(Invalid):
                found.append(Condition(name, shown, mem0_filters.past_condition(clause), key))
        return found

    def failed_by(self, revision: Revision) -> list[Condition]:
        return [each for each in self.conditions if not each.passes(revision)]

    def place_of(
        self, revision: Revision, *, reworded: bool = False, at: datetime | None = None
    ) -> Place | None:
        """Where the fact stands among those that passed the filters, had it passed them too.

        With `reworded` it has its present words, and everything else is as it was.
        """
        moment, fact_id = at or self.moment, revision.memory_id
        ranking = rank(
            self.actor,
            self.search.query,
            self._admitting(revision, moment),
            _DEPTH,
            reworded=fact_id if reworded else None,
        )
        for hit in ranking.facts:
            hit.score = with_trust(hit.score, standing_of(hit.fact), moment - hit.fact.occurred_at)
        limit = self.request.limit
        incidents = ranking.threads[:limit] if self.search.operation == "recall" else []
        comes_along = any(hit.thread_id == revision.thread_id for hit in incidents)
        for place, hit in enumerate(sorted(ranking.facts, key=lambda hit: -hit.score), start=1):
            if hit.fact.pk == fact_id:
                return Place(place, hit.score, frozenset(hit.words), place <= limit or comes_along)
        return None

    def _admitting(self, revision: Revision, moment: datetime) -> FactFilter:
        wanted = Q(*(each.rows for each in self.conditions)) | Q(memory=revision.memory_id)
        widest = FactFilter(state=list(State), include_expired=True, as_of=moment)
        if revision.lapsed:
            widest.kind = list(Kind)
        # A thread's row has today's state, which says nothing of the time.
        in_any_state = self.request.model_copy(update={"state": list(State)}).as_filter()
        titles = None if self._mem0 else in_any_state.thread_condition()
        return widest.narrowed(wanted, on_threads=titles and titles | Q(pk=revision.thread_id))
