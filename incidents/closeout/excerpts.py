"""The lines around a model's pick, where "no change" or "errors are gone" would stand."""

from collections.abc import Sequence
from itertools import pairwise

from incidents.extract.account import Place
from incidents.record.places import Texts

_BEFORE, _AFTER = 60, 110
# Runs of text, each with whether it was picked.
Excerpt = list[tuple[str, bool]]


def excerpts_of(quote: str, notes: Sequence[str]) -> list[Excerpt]:
    """Places that lie close together share one."""
    groups: list[list[Place]] = []
    for place in Texts(notes).places_of(quote):
        last = groups[-1][-1] if groups else None
        if last and last.entry == place.entry and 0 <= place.start - last.end <= _BEFORE + _AFTER:
            groups[-1].append(place)
        else:
            groups.append([place])
    return [_excerpt(notes[group[0].entry], group) for group in groups]


def _excerpt(text: str, places: list[Place]) -> Excerpt:
    edges = [edge for place in places for edge in (place.start, place.end)]
    before, after = text[: edges[0]], text[edges[-1] :]
    if len(before) > _BEFORE:
        before = "…" + before[-_BEFORE:].partition(" ")[2]
    if len(after) > _AFTER:
        after = after[:_AFTER].rsplit(" ", 1)[0] + "…"
    runs = [(text[start:end], n % 2 == 0) for n, (start, end) in enumerate(pairwise(edges))]
    return [(before, False), *runs, (after, False)]
