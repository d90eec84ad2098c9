"""Where two statements part: values, polarity, and words that stand in each other's place."""

from dataclasses import dataclass
from itertools import groupby

from memory.review.judge.quantities import Quantity
from memory.review.judge.statement import Statement, Word


@dataclass(frozen=True)
class Phrase:
    """Words in a row that the other statement lacks, and the shared terms on either side."""

    words: tuple[Word, ...]
    text: str
    before: str | None
    after: str | None
    qualifies_next: bool  # Like "connect" in "connect timeout".

    @property
    def is_name(self) -> bool:
        return any(word.is_name for word in self.words)


@dataclass(frozen=True)
class Swap:
    first: Phrase
    second: Phrase

    @property
    def qualifies(self) -> bool:
        return (
            self.first.qualifies_next
            and self.second.qualifies_next
            and self.first.after == self.second.after
        )

    @property
    def of_names(self) -> bool:
        return self.first.is_name and self.second.is_name


def own_phrases(statement: Statement, other: Statement) -> list[Phrase]:
    shared = statement.terms & other.terms
    phrases = []
    for _, clause in groupby(statement.words, key=lambda word: word.clause):
        runs = [tuple(run) for _, run in groupby(clause, key=lambda word: word.term in shared)]
        for place, run in enumerate(runs):
            if run[0].term in shared:
                continue
            before = runs[place - 1][-1] if place else None
            after = runs[place + 1][0] if place + 1 < len(runs) else None
            phrases.append(
                Phrase(
                    run,
                    statement.text[run[0].start : run[-1].end],
                    before.term if before else None,
                    after.term if after else None,
                    qualifies_next=after is not None and after.start - run[-1].end <= 1,
                )
            )
    return phrases


def find_swaps(first: Statement, second: Statement) -> list[Swap]:
    swaps, theirs = [], own_phrases(second, first)
    for ours in own_phrases(first, second):
        for phrase in theirs:
            if (ours.after and ours.after == phrase.after) or (
                ours.before and ours.before == phrase.before
            ):
                swaps.append(Swap(ours, phrase))
                theirs.remove(phrase)
                break
    return swaps


def differing_values(first: Statement, second: Statement) -> list[tuple[Quantity, Quantity]]:
    """Values of one dimension, each of which the other side lacks."""
    pairs, theirs = [], _own_quantities(second, first)
    for ours in _own_quantities(first, second):
        candidates = [quantity for quantity in theirs if ours.comparable(quantity)]
        if candidates:
            match = min(candidates, key=lambda quantity: quantity.dimension != ours.dimension)
            pairs.append((ours, match))
            theirs.remove(match)
    return pairs


def terms_around(statement: Statement, quantity: Quantity) -> set[str]:
    """The words beside a value, which say what it is the value of."""
    reach = 1 if quantity.dimension == "count" else 2
    before = [word.term for word in statement.words if word.end <= quantity.start]
    after = [word.term for word in statement.words if word.start >= quantity.end]
    return {*before[-reach:], *after[:reach]}


def _own_quantities(statement: Statement, other: Statement) -> list[Quantity]:
    return [ours for ours in statement.quantities if not any(map(ours.equals, other.quantities))]


def is_denied(statement: Statement, other: Statement) -> bool:
    """Whether the clause that has most in common with the other statement is a denial."""
    shared = [word.clause for word in statement.words if word.term in other.terms]
    clause = max(shared, key=shared.count, default=0)
    denials = [word for word in statement.denials if word.clause == clause]
    # "Not disabled" affirms, but "not idempotent and not safe" still denies.
    cancels = len(denials) == 2 and denials[1].start - denials[0].end <= len(" be ")
    return bool(denials) and not cancels


def overlap(first: Statement, second: Statement) -> float:
    """The share of the shorter statement's terms that the longer one has too."""
    fewest = min(len(first.terms), len(second.terms))
    return len(first.terms & second.terms) / fewest if fewest else 0.0
