"""Groups facts that say the same thing, and counts them. Every statement cites its facts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from foundation.rows import fetch, id_array
from foundation.schema import Reply
from incidents.extract.statements import MOST_QUOTED
from incidents.graph.clusters import cluster
from incidents.record.replies import CAUSE_AND_FIX, Presenter
from incidents.record.summary import Summary, basis_of, is_vouched_for
from memory.facts.replies import Held
from memory.models import Basis, Kind, Memory, Origin
from memory.review.judge.comparison import Comparison
from memory.search.ranking.tokens import tokenise
from memory.text.normalise import exact_form
from precedent_client.phrases import AWAITS_A_LEAD

_LEAST_MEAN_LIKENESS = 0.5
_MOST_CHECKED = 10

_SIMILAR_AMONG = """
    SELECT source_id, target_id, score FROM memory_link
    WHERE type = 'similar_to' AND source_id = ANY(%s) AND target_id = ANY(%s)
"""


class Statement(Reply):
    # The words of the most typical fact; of a long cause or fix, its quote.
    text: str
    kind: str
    basis: Basis
    # Such as "4 of 5 had this cause".
    tally: str
    count: int
    project: str
    incidents: list[str]
    memory_ids: list[UUID]
    disputed: bool
    verified: bool
    held: Held = False

    @property
    def standing(self) -> str:
        return AWAITS_A_LEAD if self.held else self.basis

    @property
    def citation(self) -> str:
        return ", ".join(self.incidents) or f"fact {self.memory_ids[0]}"


@dataclass(frozen=True)
class Said:
    """A fact as a statement takes it. A summary may quote a note as a cause or a fix."""

    fact: Memory
    kind: str
    text: str
    basis: Basis
    # For a fix.
    has_worked: bool = False
    # Whether its incident's summary quotes it.
    leads: bool = False

    @cached_property
    def wording(self) -> str:
        """Two facts that only open alike do not say the same."""
        return exact_form(self.fact.text if self.text.endswith("…") else self.text)

    @property
    def place(self) -> UUID:
        return self.fact.thread_id or self.fact.pk


def said_by(facts: Iterable[Memory], presenter: Presenter) -> Iterator[Said]:
    for fact in facts:
        if fact.kind not in CAUSE_AND_FIX:
            yield Said(fact, fact.kind, fact.text, basis_of(fact))
        elif not (presenter.is_dismissed(fact) or _is_fragment(fact, presenter)):
            quote = presenter.quote(fact)
            worked = fact.kind == Kind.FIX and presenter.has_worked(fact)
            yield Said(fact, fact.kind, quote.text, quote.basis, worked)


def _is_fragment(fact: Memory, presenter: Presenter) -> bool:
    """A piece of a document's section, from which the reader chose other words."""
    chosen = presenter.chosen.get(fact.thread_id) if fact.thread_id else None
    if not (chosen and chosen.has_read(fact) and (places := chosen.places.get(fact.kind))):
        return False
    is_chosen = any(place[0] == str(fact.pk) for place in places)
    return fact.origin == Origin.FILED and not is_chosen and not is_vouched_for(fact)


def summarised_in(summaries: Mapping[UUID, Summary], presenter: Presenter) -> Iterator[Said]:
    """The incidents' causes and fixes, in whatever kind of fact their words lie."""
    for pk, summary in summaries.items():
        facts = {fact.pk: fact for fact in presenter.lessons(pk)}
        for kind, quote in ((Kind.ROOT_CAUSE, summary.cause), (Kind.FIX, summary.fix)):
            if quote is None:
                continue
            quoted = [facts[each] for each in quote.memory_ids]
            fact = next((each for each in quoted if each.kind == kind), quoted[0])
            # Words from a note were picked as what ended the incident, if it has ended.
            is_over = not presenter.incidents[pk].is_open
            worked = presenter.has_worked(fact) if fact.kind == Kind.FIX else is_over
            yield Said(fact, kind, quote.text, quote.basis, worked and kind == Kind.FIX, leads=True)


def said_in(summaries: Mapping[UUID, Summary], presenter: Presenter) -> list[Said]:
    """The summaries first, and then the incidents' other entries, prose aside."""
    facts = (fact for pk in summaries for fact in presenter.in_force(pk) if fact.kind != Kind.NOTE)
    return once_each([*summarised_in(summaries, presenter), *said_by(facts, presenter)])


def once_each(said: Iterable[Said]) -> list[Said]:
    first: dict[tuple[UUID, str], Said] = {}
    for each in said:
        first.setdefault((each.fact.pk, each.kind), each)
    return list(first.values())


def terms_of(said: Said) -> set[str]:
    return set(tokenise(said.text[:MOST_QUOTED]))


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


class Statements:
    """Statements about some facts, whose links are read in one query."""

    def __init__(
        self, said: Iterable[Said], presenter: Presenter, causes: Mapping[UUID, UUID]
    ) -> None:
        """`causes` has one key for the incidents that had one cause."""
        self._disputed, self._causes = presenter.disputes, causes
        facts = [each.fact for each in said if each.fact.kind != Kind.NOTE]
        ids = [fact.pk for fact in facts] if len({f.thread_id for f in facts}) > 1 else []
        links = fetch(_SIMILAR_AMONG, id_array(ids), id_array(ids)) if ids else []
        self._alike: dict[UUID, dict[UUID, float]] = defaultdict(dict)
        for source, target, score in links:
            self._alike[source][target] = self._alike[target][source] = score or 0.0

    def groups(self, said: Sequence[Said], *kinds: Kind) -> list[list[Said]]:
        """Those that say the same. Most counted first, then in the order given."""
        by_wording: dict[str, list[Said]] = defaultdict(list)
        alias = {
            each.wording: str(self._causes[each.place])
            for each in said
            if each.leads and each.kind == Kind.ROOT_CAUSE in kinds and each.place in self._causes
        }
        for each in said:
            if each.kind in kinds:
                by_wording[alias.get(each.wording, each.wording)].append(each)
        # Links compare facts of one kind, so they say nothing of words quoted from another.
        wording = {
            each.fact.pk: words
            for words, same in by_wording.items()
            for each in same
            if each.kind == each.fact.kind != Kind.ROOT_CAUSE
        }
        edges = [
            (words, wording[other], score)
            for pk, words in wording.items()
            for other, score in self._alike[pk].items()
            if other in wording
        ]
        order = {words: number for number, words in enumerate(by_wording)}
        for alike in cluster(edges, _LEAST_MEAN_LIKENESS):
            typical = {
                words: by_wording[words][0] for words in sorted(alike, key=order.__getitem__)
            }
            for first, *others in self._without_rivals(typical):
                by_wording[first] += [each for words in others for each in by_wording.pop(words)]
        return sorted(by_wording.values(), key=lambda group: -count_of(group))

    def _without_rivals(self, alike: Mapping[str, Said]) -> list[list[str]]:
        """Vaguer wordings may link "raised it to 50" and "to 100", which stay two fixes."""
        groups: list[list[str]] = []
        for words, said in alike.items():
            for group in groups:
                if not any(self._are_rivals(said, alike[each]) for each in group[:_MOST_CHECKED]):
                    group.append(words)
                    break
            else:
                groups.append([words])
        return groups

    def _are_rivals(self, one: Said, other: Said) -> bool:
        is_disputed = any(d.memory_id == other.fact.pk for d in self._disputed.get(one.fact.pk, ()))
        return is_disputed or Comparison(one.text, other.text).cannot_be_the_same

    def statement(
        self, group: list[Said], out_of: int, failed_in: Iterable[UUID] = ()
    ) -> Statement:
        """`failed_in` names further places where a fix failed."""

        rivals = group if len(group) > 1 else []
        terms = {each.wording: terms_of(each) for each in rivals}
        uses = Counter(term for each in group for term in terms.get(each.wording, ()))

        def typicality(said: Said) -> tuple[bool, bool, int, float]:
            fact, own = said.fact, terms.get(said.wording, set())
            shared = sum(uses[term] - 1 for term in own) / (len(own) + 1) ** 0.5
            is_known = said.basis != Basis.INFERRED
            return fact.pk not in self._disputed, is_known, fact.worked_count, shared

        typical, facts = max(group, key=typicality), [each.fact for each in group]
        labels = [fact.thread.label for fact in facts if fact.thread and fact.thread.label]
        failures = len(failures_of(group).union(failed_in))
        return Statement(
            text=typical.text,
            kind=typical.kind,
            basis=typical.basis,
            tally=_tally(typical, count_of(group), failures, out_of),
            count=count_of(group),
            project=typical.fact.project.slug,
            incidents=list(dict.fromkeys(labels)),
            memory_ids=list(dict.fromkeys(fact.pk for fact in (typical.fact, *facts))),
            disputed=any(fact.pk in self._disputed for fact in facts),
            verified=typical.fact.verified_at is not None and typical.kind == typical.fact.kind,
            held=typical.fact.held_in is not None,
        )


def count_of(group: Sequence[Said]) -> int:
    """The places where it was so; for a fix, where it worked."""
    if group[0].kind != Kind.FIX:
        return len({each.place for each in group})
    places = {each.place for each in group if each.has_worked}
    return len(places.union(*(each.fact.worked_in for each in group)))


def failures_of(group: Sequence[Said]) -> set[UUID]:
    return {thread for each in group for thread in each.fact.failed_in}


def _tally(typical: Said, count: int, failures: int, out_of: int) -> str:
    if typical.kind == Kind.FIX:
        worked = f"worked {times(count)}" if count else "not yet known to have worked"
        return worked + (f", failed {times(failures)}" if failures else "")
    if typical.kind == Kind.RULED_OUT:
        evidence = typical.fact.evidence
        often = " every time" if count == out_of > 1 else f" {times(count)}" if count > 1 else ""
        return f"ruled out{often}" + (f", because {evidence}" if evidence else "")
    if typical.kind == Kind.ROOT_CAUSE and out_of > 1:
        return f"{count} of {out_of} had this cause"
    return f"seen {times(count)}" if count > 1 else ""
