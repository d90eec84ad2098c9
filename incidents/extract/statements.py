"""Sentences with the chance of each role, and the few words that are quoted for a role."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from incidents.extract.roles.model import RoleModel
from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import Sentence, Span, sentences_of
from memory.text.labels import GAP

MOST_QUOTED = 400
# Under this the reader abstains. See docs/reader.md.
SURE_ENOUGH = {Role.SYMPTOM: 0.3, Role.CAUSE: 0.3, Role.REMEDY: 0.4}
LIKELY = 0.5
_DENIED_BY = {Role.CAUSE: [Role.RULED_OUT], Role.REMEDY: [Role.FAILED, Role.PROPOSAL]}
_MOST_SENTENCES = 3
_STANDS_ALONE = 24
_LOOSE_START = re.compile(r"(?:[\s*_,;:/|+>=→⇒—–]|-+[\s>]|(?:and|but|so|then)\s)*")
_LOOSE_END = " \t\r*_,;:|，；：、—→"


@dataclass(frozen=True, eq=False)
class Statement:
    sentence: Sentence
    # A row for each clause, and a column for each role.
    chances: NDArray[np.float32]

    def chance(self, role: Role) -> float:
        return float(self.chances[:, role].max())

    def is_denied(self, role: Role) -> bool:
        """Whether the very words that might be the cause or the remedy are likelier a dead end."""
        clause = self.chances[self.chances[:, role].argmax()]
        return any(clause[other] >= clause[role] for other in _DENIED_BY.get(role, ()))


def read_statements(
    model: RoleModel, text: str, sentences: Sequence[Sentence] | None = None
) -> list[Statement]:
    sentences = sentences_of(text) if sentences is None else sentences
    return with_chances(sentences, model.chances(text, sentences)) if sentences else []


def with_chances(sentences: Sequence[Sentence], chances: NDArray[np.float32]) -> list[Statement]:
    rows = pairwise(accumulate((len(sentence.clauses) for sentence in sentences), initial=0))
    return [Statement(each, chances[a:b]) for each, (a, b) in zip(sentences, rows, strict=True)]


def choose(text: str, statements: Iterable[Statement], role: Role) -> list[Span]:
    """The places that together state the role, in the text's order. None if it is not stated."""
    sure = (e for e in statements if e.chance(role) >= SURE_ENOUGH[role] and not e.is_denied(role))
    ranked = sorted(sure, key=lambda statement: -statement.chance(role))
    ranked[1:] = [each for each in ranked[1:] if each.sentence.shape != "code"]
    return fitting(text, (words_for(text, each, role) for each in ranked))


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
        return length <= MOST_QUOTED and rival < max(LIKELY, chances[clause, role])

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
