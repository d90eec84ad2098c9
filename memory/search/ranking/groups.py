"""Values of passages, gathered for the facts or threads that they belong to."""

import numpy as np

from memory.search.ranking.evidence import Codes, Floats


def best(values: Floats, groups: Codes) -> Floats:
    highest = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(highest, groups, values)
    return highest


def best_two(values: Floats, groups: Codes) -> tuple[Floats, Floats]:
    """A group with only one value gives it twice."""
    ranked = values[np.lexsort((-values, groups))]  # NaN sorts last.
    sizes = np.bincount(groups)
    firsts = sizes.cumsum() - sizes
    first, second = ranked[firsts], ranked[firsts + (sizes > 1)]
    return first, np.where(np.isnan(second), first, second)


def sums(rows: Floats, groups: Codes) -> Floats:
    sizes = np.bincount(groups)
    return np.add.reduceat(rows[np.argsort(groups, kind="stable")], sizes.cumsum() - sizes)
