"""Duplicate, contradiction or neither.

An inference model calls almost any two look-alikes a contradiction. So rules find the one thing
in which two facts differ, and the model is asked only whether the rest says the same. Facts that
differ in two things ("connect timeout 5 s", "read timeout 30 s") both hold.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from memory.review.judge import lexicon
from memory.review.judge.circumstances import set_apart
from memory.review.judge.differences import (
    Swap,
    differing_values,
    find_swaps,
    is_denied,
    overlap,
    own_phrases,
    terms_around,
    with_values_of,
)
from memory.review.judge.inference import Infer
from memory.review.judge.statement import Statement, read
from memory.review.judge.steps import Step, Steps, find_steps

LIKELY = 0.5
SURE = 0.85
LONGEST_NAME = 3  # In words.

_PROBLEMS = {"symptom", "root_cause", "hypothesis"}
_REMEDIES = {"fix", "next_step"}
_RULES = {"constraint", "decision", "gotcha", "note"}
_LIFTING = re.compile(
    r"\b(?:no longer|any ?more|lifted|removed|dropped|ended|resumed|withdrawn|rescinded|revoked"
    r"|retired|relaxed|unfrozen|unpinned|unblocked|re-?enabled|reopened|cancell?ed|(?:is|are) over"
    r"|again|now|any ?time|is gone|obsolete)\b",
    re.IGNORECASE,
)
_RESTRICTING = re.compile(
    r"\b(?:freeze|frozen|limit\w*|cap(?:ped)?|restrict\w*|only|not|no|never|must|hold|paused"
    r"|suspended|blocked|banned|pinned|throttled|disabled|requires?|needs?|until)\b",
    re.IGNORECASE,
)
_MEASURED = re.compile(
    r"\b(?:took|lasted|reached|peaked|spiked|hit|rose|fell|grew|climbed|jumped|lost|saw"
    r"|measured|leaked|stalled|crashed|averaged|finished|ran|went|was down|were down)\b",
    re.IGNORECASE,
)
_CHOICES = lexicon.stems("mode policy level strategy branch team host region zone type algorithm")


@dataclass(frozen=True)
class Judgement:
    type: Literal["duplicate", "contradiction"]
    reason: str


def judge(
    first: tuple[str, str],
    second: tuple[str, str],
    infer: Infer,
    *,
    duplicates: bool = True,
    loosely: bool = True,
) -> Judgement | None:
    """Compare two facts, each a text and a kind. None means that both can stay as they are.

    To save inference, a caller can ask for no `duplicates`, or none that are `loosely` worded.
    """
    comparison = _Comparison(read(*first), read(*second), infer)
    if not comparison.about_one_thing():
        return None
    if found := comparison.conflict():
        return found
    if duplicates and (loosely or comparison.overlap >= LIKELY):
        return comparison.duplicate()
    return None


class _Comparison:
    def __init__(self, first: Statement, second: Statement, infer: Infer) -> None:
        self.first, self.second = first, second
        self.infer = cache(infer)
        self.kinds = {first.kind, second.kind}
        self.swaps = find_swaps(first, second)
        self.overlap = overlap(first, second)
        self.opposed = is_denied(first, second) != is_denied(second, first)
        self.values = differing_values(first, second)
        ours, theirs = find_steps(first), find_steps(second)
        self.steps = (ours, theirs) if ours and theirs else None
        self.rules_out_a_claim = "ruled_out" in self.kinds and self.kinds & (_PROBLEMS | _REMEDIES)
        # The second text, in the first one's units.
        self.texts = first.text, with_values_of(second, first)

    def about_one_thing(self) -> bool:
        cause_and_cure = self.kinds & _PROBLEMS and self.kinds & _REMEDIES
        return not (
            cause_and_cure or set_apart(self.first.circumstances, self.second.circumstances)
        )

    def conflict(self) -> Judgement | None:
        if self.rules_out_a_claim:
            return self._ruled_out_yet_held()
        if self.values:
            return self._other_value() or self._lifted()
        if self.steps:
            return self._opposite_order(*self.steps) or self._denial()
        return self._lifted() or self._denial() or self._other_thing()

    def _opposite_order(self, ours: Steps, theirs: Steps) -> Judgement | None:
        crossed = sum(map(Step.share, ours, theirs[::-1])) > sum(map(Step.share, ours, theirs))
        if crossed and all(map(self._same_step, ours, theirs[::-1])):
            steps = _against(ours[0].text, theirs[0].text)
            return Judgement("contradiction", f"Opposite order. What comes first: {steps}")
        return None

    def _same_step(self, ours: Step, theirs: Step) -> bool:
        return ours.share(theirs) > 0.5 or self._entails(SURE, (ours.text, theirs.text))

    def _is_rewording(self, swap: Swap) -> bool:
        """Whether the first text still says the same with the second one's words put in."""
        text, words = self.first.text, swap.first.words
        reworded = text[: words[0].start] + swap.second.text + text[words[-1].end :]
        return not swap.of_names and self._entails(SURE, (text, reworded))

    def _entails(self, least: float, texts: tuple[str, str] | None = None) -> bool:
        """One text follows from the other. The longer is the likelier premise, so it goes first."""
        longer, shorter = sorted(texts or self.texts, key=len, reverse=True)
        return (
            longer == shorter
            or self.infer(longer, shorter).entailment >= least
            or self.infer(shorter, longer).entailment >= least
        )

    def _contradicts(self, least: float, *, both_ways: bool = False) -> bool:
        one, other = self.first.text, self.second.text
        ways = (self.infer(*way).contradiction >= least for way in ((one, other), (other, one)))
        return all(ways) if both_ways else any(ways)

    def _are_events(self) -> bool:
        """Things that happened can each have their own figures; standing rules cannot."""
        sides = self.first, self.second
        return self.kinds == {"symptom"} or all(
            side.kind != "constraint"
            and (_MEASURED.search(side.text) or side.circumstances.keys() & {"occasion", "change"})
            for side in sides
        )

    def _other_value(self) -> Judgement | None:
        pairs = self.values
        # In "daily snapshots are kept for 14 days" the first value says which ones are meant.
        names_subject = len(pairs) > 1 and pairs[0][0].written.isalpha() and not pairs[0][0].start
        ours, theirs = pairs[0]
        of_one_thing = terms_around(self.first, ours) & terms_around(self.second, theirs)
        if self._are_events() or names_subject or self.overlap < (0.2 if of_one_thing else 0.5):
            return None
        other_subject = self.overlap >= 0.5 and any(swap.is_subject for swap in self.swaps)
        if other_subject or any(swap.qualifies or swap.of_names for swap in self.swaps):
            return None
        same_words = self.first.terms == self.second.terms and not self.opposed
        least = SURE if self.swaps or self.opposed or self.overlap < 0.5 else 0.3
        if same_words or self._entails(least) or self._nearly_same_words():
            values = (f"{ours.written} against {theirs.written}" for ours, theirs in pairs)
            return Judgement("contradiction", "; ".join(values))
        return None

    def _nearly_same_words(self) -> bool:
        return (
            self.overlap >= 0.6
            and not self.swaps
            and self.infer(*self.texts).contradiction < LIKELY
            and self._contradicts(SURE)
        )

    def _lifted(self) -> Judgement | None:
        for lifting, rule in ((self.first, self.second), (self.second, self.first)):
            cues = {cue.lower() for cue in _LIFTING.findall(lifting.text)}
            if (
                cues - {cue.lower() for cue in _LIFTING.findall(rule.text)}
                and rule.kind in _RULES
                and (rule.kind == "constraint" or _RESTRICTING.search(rule.text))
                and self.overlap >= 0.3
                and not any(swap.qualifies and swap.is_subject for swap in self.swaps)
                and self._contradicts(LIKELY)
            ):
                return Judgement("contradiction", "One sets a restriction that the other lifts")
        return None

    def _denial(self) -> Judgement | None:
        if not self.opposed or self.overlap < 0.5:
            return None
        if any(swap.qualifies or swap.is_subject for swap in self.swaps):
            return None
        if self.kinds == {"ruled_out"} or not self._contradicts(LIKELY):
            return None
        if not all(map(self._is_rewording, self.swaps)):
            return None
        return Judgement("contradiction", self._switch() or "One denies what the other states")

    def _switch(self) -> str | None:
        for denier, other in ((self.first, self.second), (self.second, self.first)):
            for denial in denier.denials:
                for word in other.words:
                    if word.term == denial.term:
                        no = denier.text[denial.start : denial.end]
                        yes = other.text[word.start : word.end]
                        return _against(no, yes) if denier is self.first else _against(yes, no)
        return None

    def _ruled_out_yet_held(self) -> Judgement | None:
        if self.overlap < 0.75 or self.swaps or "symptom" in self.kinds:
            return None
        # Ruling out "Redis" does not deny everything that mentions Redis.
        if len(self.first.terms & self.second.terms) < 3 and self.first.terms != self.second.terms:
            return None
        return Judgement("contradiction", "One rules out what the other holds")

    def _other_thing(self) -> Judgement | None:
        if self.opposed or not self.kinds <= _RULES | {"fix"} or self._are_events():
            return None
        swap = self._only_swap()
        if swap is None or {swap.first.before, swap.second.before} & lexicon.ADDITIVE:
            return None
        if max(len(swap.first.words), len(swap.second.words)) > LONGEST_NAME:
            return None
        named = swap.of_names
        chosen = bool({swap.first.after, swap.first.before} & _CHOICES)
        if swap.is_subject and not chosen and not self._are_owners():
            return None
        if named or chosen:
            differs = not self._entails(SURE) and self._contradicts(0.05)
        else:
            differs = "fix" not in self.kinds and self._contradicts(SURE, both_ways=True)
        reason = _against(swap.first.text, swap.second.text)
        return Judgement("contradiction", reason) if differs else None

    def _only_swap(self) -> Swap | None:
        if self.overlap < 0.4 or len(self.swaps) > 1:
            return None
        if self.swaps:
            return self.swaps[0]
        # Reworded around the name: "owned by Payments", "Platform owns".
        ours, theirs = own_phrases(self.first, self.second), own_phrases(self.second, self.first)
        return Swap(ours[0], theirs[0]) if len(ours) == len(theirs) == 1 else None

    def _are_owners(self) -> bool:
        return "own" in self.first.terms & self.second.terms

    def _lean_together(self) -> bool:
        """A loose paraphrase is a little implied in both directions."""
        if self.swaps and self.overlap >= 0.5:
            return False  # Not loose: the same sentence about something else.
        ways = [self.infer(*texts).entailment for texts in (self.texts, self.texts[::-1])]
        return min(ways) >= 0.04 and sum(ways) >= 0.55

    def duplicate(self) -> Judgement | None:
        if self.values or self.rules_out_a_claim:
            return None
        if self.first.text.casefold() == self.second.text.casefold():
            return Judgement("duplicate", "The same words")
        same_order = self.steps and sum(map(Step.share, *self.steps)) == 2
        if same_order and not self.swaps and self.overlap >= 0.8:
            return Judgement("duplicate", "The same steps in the same order")
        ours, theirs = self.first.terms, self.second.terms
        fewest, most = sorted((len(ours), len(theirs)))
        if not fewest or (fewest < 2 and most > 2):
            return None
        contained = (ours <= theirs or theirs <= ours) and not self.opposed
        if not (self._entails(0.2 if contained else 0.8) or self._lean_together()):
            return None
        for quantity in self.first.quantities:
            for equal in filter(quantity.equals, self.second.quantities):
                if quantity.written.lower() != equal.written.lower():
                    return Judgement("duplicate", f"{quantity.written} is {equal.written}")
        if most >= 1.5 * fewest and self.overlap >= 0.7:
            return Judgement("duplicate", "One says all that the other does, and adds detail")
        return Judgement("duplicate", "The same statement in other words")


def _against(first: str, second: str) -> str:
    return f"“{first}” against “{second}”"
