"""Compares severities, however their senders spell them."""

import re

_NUMBERED = re.compile(r"(?:p|prio|priority|s|sev|severity)[\W_]{0,3}([0-9]{1,2})(?![0-9a-z])")
_WORDS_BY_RANK = {
    1: "critical crit fatal emergency disaster page",
    2: "high",
    3: "error major",
    4: "warning warn medium minor",
    5: "low info",
}
_RANKS = {word: rank for rank, words in _WORDS_BY_RANK.items() for word in words.split()}
_LEAST_CRITICAL = 2
_UNKNOWN = 100


def rank(severity: str) -> int:
    """1 for "SEV-1", "Sev 1", "P1 - Critical" and "critical"; more for what is less grave."""
    spelt = re.sub(r"^[\W_]+", "", severity.lower())
    if numbered := _NUMBERED.match(spelt):
        return int(numbered[1])
    # A bare number says nothing: some senders count up, and some down.
    return next((_RANKS.get(word, _UNKNOWN) for word in re.findall("[a-z]+", spelt)), _UNKNOWN)


def is_critical(severity: str) -> bool:
    return rank(severity) <= _LEAST_CRITICAL


def gravest(*severities: str) -> str:
    """As it was spelt. Of equals, the first."""
    return min(filter(None, severities), key=rank, default="")
