"""What the engine finds out about a query's candidates, and what it gets back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memory.search.ranking.scale import Scale

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

TITLE = "title"
FINDS, AVOIDS = "finds", "avoids"


@dataclass(frozen=True)
class Statistics:
    """Of the whole project, over its passages or over its threads."""

    count: int
    mean_length: float
    frequencies: Floats
    """How many of them hold each of the query's terms."""


@dataclass(frozen=True)
class Outline:
    """What is known of threads before their passages are read. One row for each thread."""

    cosine: Floats
    counts: Floats
    length: Floats
    threads: Statistics


@dataclass(frozen=True)
class Evidence:
    """One row for each candidate passage. A thread comes with all of its visible passages."""

    fact: Codes
    """Numbered from 0. A title counts as a fact of its own."""
    thread: Codes
    """Numbered from 0. A fact outside any thread counts as a thread of its own."""
    kind: NDArray[np.str_]
    """The kind of the fact, or `TITLE`."""
    is_echo: NDArray[np.bool_]
    """Whether it quotes another passage of its thread."""
    names_error: NDArray[np.bool_]
    """Whether it holds the name of an exception."""
    length: Floats
    """In terms."""
    cosine: Floats
    """Not a number where the passage or the query has no embedding."""
    counts: Floats
    """How often each passage (row) holds each of the query's terms (column)."""
    passages: Statistics
    threads: Statistics
    scale: Scale | None
    """Of the model that gave the cosines."""

    @cached_property
    def meaning(self) -> Floats:
        """The cosines on the model's scale."""
        if self.scale is None:
            return np.full(len(self.cosine), np.nan)
        return self.scale.meaning(self.cosine)


@dataclass(frozen=True)
class Scores:
    """In 0..1, and indexed as in the evidence."""

    passages: Floats
    facts: Floats
    threads: Floats
    moved: Floats
    """How far cues have lifted or lowered each passage's strength."""
