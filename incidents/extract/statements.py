"""Sentences with the chance of each role, and the few words that are quoted for a role."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from incidents.extract.roles.model import RoleModel
from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import Sentence, Span, sentences_of, sentences_of_turns
from memory.text.labels import GAP

MOST_QUOTED = 400
# Under this the reader abstains. See docs/reader.md.
SURE_ENOUGH = {Role.SYMPTOM: 0.3, Role.CAUSE: 0.3, Role.REMEDY: 0.4}
LIKELY = 0.5
_DENIED_BY = {Role.CAUSE: [Role.RULED_OUT], Role.REMEDY: [Role.FAILED, Role.PROPOSAL]}
_REMEDY_ODDS = 3
_PLAIN = 0.8
# Words with this much chance of that are not added to a quote.
_SUSPECT = 0.2
# What it takes to overrule a label.
_BEYOND_DOUBT = 0.9
_CONCEIVABLE = 0.03
_MOST_SENTENCES = 3
_STANDS_ALONE = 24
_LOOSE_START = re.compile(r"(?:[\s,;→⇒—–]|[*_:/|+>=-]+\s|(?:and|but|so|then)\s)*")
_LOOSE_END = " \t\r,;:|，；：、—→"


@dataclass(frozen=True, eq=False)
class Statement:
    sentence: Sentence
    # A row for each clause, and a column for each role.
    chances: NDArray[np.float32]

    def chance(self, role: Role) -> float:
        return float(self.chances[:, role].max())

    def doubt(self, role: Role) -> float:
        """The chance that the very words that might be the cause or the remedy are a dead end."""
        return _doubt(self.chances[self.chances[:, role].argmax()], role)


def _doubt(clause: NDArray[np.float32], role: Role) -> float:
    return float(max((clause[other] for other in _DENIED_BY.get(role, ())), default=0))


def read_statements(
    model: RoleModel, text: str, sentences: Sequence[Sentence] | None = None
) -> list[Statement]:
    sentences = sentences_of(text) if sentences is None else sentences
    return with_chances(sentences, model.chances(text, sentences)) if sentences else []


def with_chances(sentences: Sequence[Sentence], chances: NDArray[np.float32]) -> list[Statement]:
    rows = pairwise(accumulate((len(sentence.clauses) for sentence in sentences), initial=0))
    return [Statement(each, chances[a:b]) for each, (a, b) in zip(sentences, rows, strict=True)]


def choose(text: str, statements: Sequence[Statement], role: Role) -> list[Span]:
    """The places that together state the role, in the text's order. None if it is not stated."""
    sure = (each for each in statements if each.chance(role) >= _least_chance(each, role))
    ranked = sorted(sure, key=lambda statement: -statement.chance(role))
    ranked[1:] = [each for each in ranked[1:] if _may_join(each, role)]
    code_after = {
        before: after.sentence
        for before, after in pairwise(statements)
        if after.sentence.shape == "code" and text[before.sentence.end - 1] in ":："
    }
    places = []
    for each in ranked:
        places.append(words_for(text, each, role))
        # "We cleared the lock with:" is nothing without its command.
        places += [(code.start, code.end)] if (code := code_after.get(each)) else []
    return fitting(text, places)


def _least_chance(statement: Statement, role: Role) -> float:
    """A dead end shown as the fix does more harm than no fix, so doubt of a remedy weighs more."""
    doubt = statement.doubt(role)
    wary = min(_REMEDY_ODDS * doubt, _PLAIN) if role == Role.REMEDY else 0
    return max(SURE_ENOUGH[role], doubt, wary)


def _may_join(statement: Statement, role: Role) -> bool:
    """Beside the likeliest sentence, only words that are more this than any other part."""
    clause = statement.chances[statement.chances[:, role].argmax()]
    is_mainly = clause[role] >= max(clause[Role.CAUSE], clause[Role.REMEDY])
    return is_mainly and statement.sentence.shape != "code" and statement.doubt(role) < _SUSPECT


def belied_by(statements: Sequence[Statement]) -> Role | None:
    """For words that are offered as a fix: whether they clearly tell a failure, or a mere idea."""
    chances = {role: best_chance(statements, role) for role in Role}
    role = max(_DENIED_BY[Role.REMEDY], key=chances.__getitem__)
    return role if chances[role] >= _BEYOND_DOUBT and chances[Role.REMEDY] < _SUSPECT else None


def could_be_followed(model: RoleModel, words: str) -> bool:
    """An instruction tells of no result, so the model finds as little remedy in it as in an aside.

    Set as advice that then worked, it gains a chance, and an aside gains none.
    """
    turns = [("a", "it is down, what do we do?"), ("b", words), ("a", "did that, it works again")]
    read = read_statements(model, *sentences_of_turns(turns))
    return best_chance((e for e in read if e.sentence.speaker == "b"), Role.REMEDY) >= _CONCEIVABLE


def best_chance(statements: Iterable[Statement], role: Role) -> float:
    return max((each.chance(role) for each in statements), default=0)


def within_reach(sentences: Sequence[Sentence], most_clauses: int) -> list[Sentence]:
    """As many from the start as have this many clauses, which is what reading them costs."""
    totals = accumulate(len(each.clauses) for each in sentences)
    return [each for each, total in zip(sentences, totals, strict=True) if total <= most_clauses]


def fitting(text: str, places: Iterable[Span]) -> list[Span]:
    """The first, and those of the next few that fit beside it and say something else."""
    kept: list[Span] = []
    for place in places:
        is_repeat = any(
            quote(text, [place]).casefold() in quote(text, [k]).casefold() for k in kept
        )
        if not kept or (not is_repeat and len(quote(text, sorted([*kept, place]))) <= MOST_QUOTED):
            kept.append(place)
        if len(kept) == _MOST_SENTENCES:
            break
    return sorted(kept)


def words_for(text: str, statement: Statement, role: Role) -> Span:
    """The sentence, less the clauses that have another role or leave no room."""
    clauses, chances = statement.sentence.clauses, statement.chances
    first = last = int(chances[:, role].argmax())

    def joins(clause: int) -> bool:
        if not 0 <= clause < len(clauses):
            return False
        length = clauses[max(clause, last)][1] - clauses[min(clause, first)][0]
        # "Renewed it" needs the words that say what.
        is_short = role == Role.REMEDY and clauses[last][1] - clauses[first][0] < _STANDS_ALONE
        harmless = [Role.SYMPTOM, Role.CAUSE] if is_short or role == Role.CAUSE else []
        rival = np.delete(chances[clause], [role, *harmless]).max()
        is_clear = _doubt(chances[clause], role) < max(_SUSPECT, chances[clause, role])
        return length <= MOST_QUOTED and is_clear and rival < max(LIKELY, chances[clause, role])

    while True:
        open_ends = [clause for clause in (last + 1, first - 1) if joins(clause)]
        if not open_ends:
            return _trimmed(text, clauses[first][0], clauses[last][1])
        clause = max(open_ends, key=lambda each: chances[each, role])
        first, last = min(first, clause), max(last, clause)


def _trimmed(text: str, start: int, end: int) -> Span:
    loose = _LOOSE_START.match(text, start, end)
    inner = loose.end() if loose else start
    length = len(text[inner:end].rstrip(_LOOSE_END))
    return (inner, inner + length) if length else (start, end)


def quote(text: str, places: Sequence[Span]) -> str:
    """On one line, with a mark wherever the places do not follow each other as sentences."""
    words = " ".join(text[slice(*places[0])].split()) if places else ""
    for (_, last_end), (start, end) in pairwise(places):
        follows = not text[last_end:start].strip() and words[-1:] in ".!?。！？"
        words += (" " if follows else GAP) + " ".join(text[start:end].split())
    return words
