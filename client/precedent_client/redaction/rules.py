"""What the finders share. Every pattern is anchored or bounded, so that time stays linear."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

QUOTE = r"""\\?["'`“‘]"""


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class Rule(NamedTuple):
    """Group `secret` of `pattern` is a credential if `accept` agrees.

    The pattern is compiled and run only on text that holds one of `triggers` (lower case).
    """

    kind: str
    triggers: tuple[str, ...]
    pattern: str
    accept: Callable[[str], bool]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    # ASCII, so that a token directly after Chinese or Japanese text still starts a word.
    return re.compile(pattern, re.ASCII)


def apply_rules(rules: Iterable[Rule], text: str) -> Iterator[Span]:
    lowered = text.lower()
    for rule in rules:
        if any(trigger in lowered for trigger in rule.triggers):
            for match in compiled(rule.pattern).finditer(text):
                if rule.accept(match["secret"]):
                    yield Span(*match.span("secret"), rule.kind)
