"""Fuzzing by damage: a valid JSON document with odd values put in random places."""

import copy

from hypothesis import strategies as st

_ODD = [None, True, -1, 1e300, "", " ", "\ud800\0", [], [[]], {}, {"type": []}]
_ODD_TIMES = ["0001-01-01T00:00+23:00", "9999-12-31T23:59-23:00"]
_VALUES = st.sampled_from(_ODD + _ODD_TIMES) | st.text()
DAMAGE = st.lists(st.tuples(st.integers(0, 1000), _VALUES), max_size=8)


def damaged(document, damage):
    spots = list(_places(document))
    for index, value in damage:
        node, key = spots[index % len(spots)]
        node[key] = copy.deepcopy(value)
    return document


def _places(node):
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])
