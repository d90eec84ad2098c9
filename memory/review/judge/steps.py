"""The order of two steps: "A before B", "B after A" and "first A, then B" all say the same."""

import re
from dataclasses import dataclass

from memory.review.judge.lexicon import stems
from memory.review.judge.statement import Statement

_BEFORE = r"before|prior to|ahead of|precedes?|followed by"
_AFTER = r"after(?! that)|once|following|follows?(?= \w)|preceded by|only when|as soon as"
_LATER = r"then|afterwards?|after that|second|last|next|later|follows"
# Each pattern names the earlier step and the later one. The first that fits is taken.
_ORDERS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:\bnot|\bnever)\b(?P<later>.+?)\b(?:until|before|unless)\b(?P<earlier>.+)",
        r"\bwait (?:for|until)\b(?P<earlier>.+?)\b(?:before|then|to)\b(?P<later>.+)",
        rf"^(?:only |always )?(?:{_BEFORE})\b(?P<later>.+?),(?P<earlier>.+)",
        rf"^(?:only |always )?(?:{_AFTER})\b(?P<earlier>.+?),(?P<later>.+)",
        r"(?P<earlier>.+?)\b(?:then|after that)\b(?P<later>.+\w.*)",
        rf"(?P<earlier>.+?)\b(?:{_BEFORE})\b(?P<later>.+)",
        r"(?P<earlier>.+?)\bfirst(?:[,;.]| and\b)(?P<later>.+\w.*)",
        rf"(?P<later>.+?)\b(?:{_AFTER})\b(?P<earlier>.+)",
        rf"(?P<earlier>.+?)(?:[,;]|\band\b)(?P<later>.+?)\b(?:{_LATER})\b",
    )
]
_DOING = stems("run start take apply perform happen")
_DENIAL = re.compile(r"\b(?:not|never)\b", re.IGNORECASE)
_SIGNPOSTS = re.compile(r"^first\b|(?:\W+(?:first|and|only))+$", re.IGNORECASE)
_CONSEQUENCE = re.compile(r",? (?:or|otherwise|because|so that)\b|, (?:so|not|never)\b")


@dataclass(frozen=True)
class Step:
    text: str
    terms: frozenset[str]  # Those that the other step lacks.

    def share(self, other: "Step") -> float:
        return len(self.terms & other.terms) / min(len(self.terms), len(other.terms))


# The earlier step and the later one.
Steps = tuple[Step, Step]


def find_steps(statement: Statement) -> Steps | None:
    rule = _CONSEQUENCE.split(statement.text)[0]
    # A denial gives an order only as "not B until A".
    for pattern in _ORDERS[:1] if _DENIAL.search(rule) else _ORDERS:
        if found := pattern.search(rule):
            earlier, later = (
                statement.terms_between(*found.span(step)) for step in ("earlier", "later")
            )
            if earlier - later and later - earlier:
                return _step(found["earlier"], earlier - later), _step(
                    found["later"], later - earlier
                )
    return None


def _step(text: str, terms: frozenset[str]) -> Step:
    return Step(_SIGNPOSTS.sub("", text.strip(" ,.;")).strip(" ,"), terms - _DOING or terms)
