"""Putting any model's cosines on one scale.

One model gives unrelated texts 0.1 and another 0.75, so each is measured on the same few pairs.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from memory.search.encoders import Encoder, Vectors

# Invented: a query, and what it should find.
_PAIRS = (
    ("the shop shows yesterday's prices", "Stale prices\nThe catalogue cache was never refreshed."),
    ("nobody can sign in", "Login outage\nAuthentication failed for all users for an hour."),
    ("backup job exit 28", "Nightly backup failed\nThe target volume had no space left."),
    ("reports take minutes to open", "Slow dashboards\nA query on the events table timed out."),
    ("worker killed, signal 9", "Importer ran out of memory\nThe kernel stopped the process."),
    ("browser says the site is not secure", "Expired certificate\nTLS renewal had stopped."),
    ("messages pile up unread", "Queue backlog\nThe consumers lost their broker connection."),
    ("could not resolve host", "DNS outage\nA record was deleted during a zone change."),
    ("tests pass locally but not in CI", "Broken builds\nThe runner image had a newer compiler."),
    ("photos will not upload", "Upload errors\nThe storage bucket refused writes with a 403."),
    ("reset links never arrive", "Mail not delivered\nOur sending address was on a block list."),
    ("app closes when opened", "Android crash at launch\nA null setting broke the new release."),
)


@dataclass(frozen=True)
class Scale:
    """A model's usual cosines for texts on other problems, and on the same one."""

    unrelated: float
    related: float

    def meaning(self, cosines: NDArray[np.float64]) -> NDArray[np.float64]:
        """0 is usual for another problem, and 1 for the same."""
        return (cosines - self.unrelated) / (self.related - self.unrelated)


@cache
def scale_of(encoder: Encoder) -> Scale:
    """Between a query and a stored text."""
    return _scale(encoder, np.array([encoder.encode_query(query) for query, _ in _PAIRS]))


@cache
def stored_scale_of(encoder: Encoder) -> Scale:
    """Between two stored texts, which a model may embed otherwise than a query."""
    return _scale(encoder, encoder.encode([query for query, _ in _PAIRS]))


def _scale(encoder: Encoder, firsts: Vectors) -> Scale:
    cosines = firsts @ encoder.encode([text for _, text in _PAIRS]).T
    paired = np.eye(len(_PAIRS), dtype=np.bool_)
    unrelated = float(cosines[~paired].mean())
    return Scale(unrelated, max(float(cosines[paired].mean()), unrelated + 0.01))
