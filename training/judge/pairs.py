"""The labelled pairs: one to a line, as `label | first | second`."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from memory.review.judge.causes import as_cause
from memory.review.judge.statement import read

HERE = Path(__file__).parent
_LABELS = {"d": "duplicate", "c": "contradiction", "n": "neither"}


@dataclass(frozen=True)
class Pair:
    label: str
    first: str
    second: str

    def turned(self) -> "Pair":
        return Pair(self.label, self.second, self.first)


def _rows(files: Sequence[Path]) -> list[list[str]]:
    lines = (line for file in files for line in file.read_text("utf-8").splitlines() if line)
    return [line.split(" | ") for line in lines]


def read_pairs(*files: Path) -> list[Pair]:
    return [Pair(_LABELS[label], first, second) for label, first, second in _rows(files)]


def fact_pairs() -> list[Pair]:
    return read_pairs(*sorted((HERE / "pairs").glob("*.txt")))


def fours(folder: str) -> list[list[Pair]]:
    """The pairs of each line, in the format of WRITING.md."""
    return [
        [
            Pair(label, one, other)
            for one, twin in ((fact, same), (same, fact))
            for label, other in zip(_LABELS.values(), (twin, rival, apart), strict=True)
        ]
        for fact, same, rival, apart in _rows(sorted((HERE / folder).glob("*.txt")))
    ]


def strangers(pairs: Sequence[Pair], count: int, among: int = 60) -> list[Pair]:
    """Sides of different pairs that share some words, as most neighbours in a project do.

    Without them the model learns that two facts in different voices are always related.
    """
    chance, made = random.Random(0), []
    for pair in chance.sample(pairs, count):
        others = (each.second for each in chance.sample(pairs, among) if each != pair)
        terms = read(pair.second).terms
        nearest = max(others, key=lambda text: len(terms & read(text).terms))
        made.append(Pair("neither", pair.second, nearest))
    return made


def cause_pairs(folder: str, apart: int = 3) -> list[Pair]:
    """Of each block, the three pairs with one cause, and `apart` of the others."""
    chance, pairs = random.Random(0), []
    for file in sorted((HERE / folder).glob("*.txt")):
        for block in file.read_text("utf-8").strip().split("\n\n"):
            lines = [line.split(" | ", 1) for line in block.splitlines()]
            every = [
                Pair("duplicate" if one == other else "neither", as_cause(first), as_cause(second))
                for (one, first), (other, second) in combinations(lines, 2)
            ]
            for label, count in (("duplicate", 3), ("neither", apart)):
                pairs += chance.sample([pair for pair in every if pair.label == label], count)
    return pairs
