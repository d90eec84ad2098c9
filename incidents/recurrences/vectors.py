"""Vectors on one scale for any embedding model and any project. No Django here."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from incidents.extract.statements import MOST_QUOTED
from memory.search.encoders import Encoder, Vectors
from memory.search.encoders.base import unit_length

# Invented, on as many subjects. Their mean is what any account of a fault has in common.
_USUAL_CAUSES = Path(__file__).with_name("usual_causes.txt")


def cause_words(cause: str, fix: str, prose: str) -> str:
    """With the fix, which tells look-alike causes apart.

    Whoever mended it mostly knew the cause, and has told it where the reader did not find it.
    """
    if cause:
        return f"{cause} {fix}".strip()
    return prose[:MOST_QUOTED] if fix else ""


@lru_cache(maxsize=4096)
def vector_of(encoder: Encoder, text: str) -> Vectors:
    """Less what all such texts share, so that unrelated ones have a cosine near 0 in any model.

    A project's own mean would not do: in a small one, the recurring problem is most of it.
    """
    return unit_length(encoder.encode([text[: 2 * MOST_QUOTED]])[0] - _usual(encoder))


@cache
def _usual(encoder: Encoder) -> Vectors:
    return np.asarray(encoder.encode(_USUAL_CAUSES.read_text("utf-8").splitlines()).mean(axis=0))
