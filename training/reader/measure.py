"""Scores what the reader would quote against the labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import mean

from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import Span
from incidents.extract.statements import Statement, choose
from training.reader.texts import Labelled

_PARTS = {"cause": Role.CAUSE, "fix": Role.REMEDY}


def measure(read: Iterable[tuple[Labelled, list[Statement]]]) -> dict[str, float]:
    """Of the texts that state a part, the share that quote it; of the quotes, the share right."""
    marks: dict[str, list[bool]] = defaultdict(list)
    for labelled, statements in read:
        for part, role in _PARTS.items():
            places = choose(labelled.text, statements, role)
            is_right = _holds(places, labelled, role)
            if any(mark[2] == role for mark in labelled.marks):
                marks[part].append(is_right)
                if labelled.language != "en":
                    marks[f"{part}, not English"].append(is_right)
            if places:
                marks[f"{part} precision"].append(is_right)
        fix = choose(labelled.text, statements, Role.REMEDY)
        marks["failed as fix"].append(_holds(fix, labelled, Role.FAILED, Role.PROPOSAL))
    return {name: mean(flags) for name, flags in sorted(marks.items())}


def _holds(places: Sequence[Span], labelled: Labelled, *roles: Role) -> bool:
    """Whether the places cover half of a statement that has one of these roles."""
    return any(
        2 * sum(max(0, min(end, last) - max(start, first)) for start, end in places) >= last - first
        for first, last, role in labelled.marks
        if role in roles
    )
