"""What the finders share. Every pattern is anchored or bounded, so that time stays linear."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

MASK = "[REDACTED]"
STRING = r"""["'](?P<secret>(?:[^"'\n]|''(?=\w)){1,256})["']"""
_REACH = 200  # characters that a rule may read past the line of its trigger


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class Rule(NamedTuple):
    """Group `secret` of `pattern` is a credential if `accept` agrees.

    The pattern is compiled and run only on the lines around one of `triggers` (lower case).
    """

    kind: str
    triggers: tuple[str, ...]
    pattern: str
    accept: Callable[[str], bool]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    # ASCII, so that a token directly after Chinese or Japanese text still starts a word.
    return re.compile(pattern, re.ASCII)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def lower(text: str) -> str:
    """Lower case with the same offsets: "İ" alone would become two characters."""
    return text.replace("İ", "I").lower()


def apply_rules(rules: Iterable[Rule], text: str, lowered: str) -> Iterator[Span]:
    for rule in rules:
        for trigger in rule.triggers:
            if trigger in lowered:
                yield from _apply(rule, text, lowered)
                break


def _apply(rule: Rule, text: str, lowered: str) -> Iterator[Span]:
    for start, end in _passages(lowered, rule.triggers):
        for match in compiled(rule.pattern).finditer(text, start, end):
            if rule.accept(match["secret"]):
                yield Span(*match.span("secret"), rule.kind)


def _passages(lowered: str, triggers: tuple[str, ...]) -> list[tuple[int, int]]:
    """The whole lines within reach of a trigger. Finding a string is far quicker than a pattern."""
    if len(lowered) < 4 * _REACH:
        return [(0, len(lowered))]
    found = []
    for trigger in triggers:
        line_end = 0
        while (place := lowered.find(trigger, line_end)) >= 0:
            line_end = _line_end(lowered, place + len(trigger))
            start = lowered.rfind("\n", 0, max(0, lowered.rfind("\n", 0, place))) + 1
            found.append((start, _line_end(lowered, line_end + _REACH)))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
