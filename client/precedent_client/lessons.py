"""Follows a conversation by its wording, to tell where an episode of debugging begins and ends.

That decides what may leave the laptop. What is cause, fix and dead end is for the server's reader.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from . import cues
from .sentences import is_machine_line, shorten, split_sentences

MOST_LESSON = 1000  # characters
MOST_LESSONS = 100
_ABOUT_A_PROBLEM = ("root_cause", "fix", "hypothesis", "ruled_out")
_FEWEST_WORDS = 4
_MOST_SYMPTOMS = 3
_FENCED = re.compile(r"^[ \t]*```.*?(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"^[ \t]*(?:[-*+>]|#{1,6}|\d{1,2}[.)])[ \t]+|\*\*")


@dataclass(frozen=True)
class Lesson:
    kind: str
    text: str
    evidence: str = ""
    occurred_at: datetime | None = None
    # The number of the message that said it, or that came next.
    message: int = 0


@dataclass
class Listener:
    """Hears a conversation in order. What a sentence means depends on what came before it."""

    lessons: list[Lesson] = field(default_factory=list)
    recovered: bool = False
    heard: int = 0
    # The latest plain statement. Causes and fixes are often told with no telltale word at all.
    _remark: Lesson | None = None
    # The user's first plain statement. Most symptoms have no telltale word either.
    _opening: Lesson | None = None
    _is_technical: bool = False

    @property
    def debugging(self) -> bool:
        return self.has("symptom")

    @property
    def is_engaged(self) -> bool:
        """Whether anything has been said that is, or may turn out to be, a problem."""
        return self.debugging or self._opening is not None

    def has(self, *kinds: str) -> bool:
        return any(lesson.kind in kinds for lesson in self.lessons)

    def hear(self, role: str, text: str, at: datetime | None = None) -> None:
        self._is_technical = self._is_technical or self.debugging or cues.is_technical(text)
        may_open = role == "user" and not cues.is_wish(text)
        for sentence in _sentences(text):
            said = Lesson(
                "note", shorten(sentence, MOST_LESSON), occurred_at=at, message=self.heard
            )
            if self.debugging and cues.tells_of_relapse(sentence) and self.relapse(said.text):
                continue
            if self._remark and self._is_technical and cues.points_back_at_cause(said.text):
                self.keep(replace(self._remark, kind="root_cause"))
            elif self._is_technical and (kind := self._kind_of(role, said.text)):
                self.keep(replace(said, kind=kind))
            elif _is_statement(said.text):
                if may_open:
                    self._opening = self._opening or said
                elif role != "user" and len(sentence.split()) >= 2 * _FEWEST_WORDS:
                    self._remark = said
        self.heard += 1

    def keep(self, lesson: Lesson) -> None:
        if self._count("symptom") >= _MOST_SYMPTOMS and lesson.kind == "symptom":
            return
        if len(self.lessons) >= MOST_LESSONS or any(lesson.text == k.text for k in self.lessons):
            return
        # Talk of a cause or a cure shows that what the user first said was a complaint.
        if self._opening and not self.debugging and lesson.kind in _ABOUT_A_PROBLEM:
            self.lessons.append(replace(self._opening, kind="symptom"))
        if lesson.kind == "fix" and self._remark and self.debugging and not self.has("root_cause"):
            self.lessons.append(replace(self._remark, kind="root_cause"))
        if lesson.kind in ("root_cause", "fix"):
            self._remark = None
        self.lessons.append(lesson)

    def relapse(self, evidence: str) -> bool:
        """The problem is still there, so what was offered as its fix is a dead end."""
        self.recovered = False
        failed = [i for i, lesson in enumerate(self.lessons) if lesson.kind == "fix"]
        for i in failed:
            self.lessons[i] = replace(self.lessons[i], kind="ruled_out", evidence=evidence)
        return bool(failed)

    def _count(self, kind: str) -> int:
        return sum(lesson.kind == kind for lesson in self.lessons)

    def _kind_of(self, role: str, sentence: str) -> str | None:
        kind = cues.kind_of_sentence(sentence, debugging=self.is_engaged)
        recovery = self.is_engaged and cues.tells_of_recovery(sentence)
        self.recovered = self.recovered or recovery
        words = len(sentence.split())
        if words < _FEWEST_WORDS and not (
            kind in ("symptom", "fix") and cues.is_technical(sentence)
        ):
            return None
        if recovery and kind in (None, "symptom"):
            # "With the index the query is fine again" tells the fix; "tests pass now" does not.
            kind = "fix" if words >= 2 * _FEWEST_WORDS and not self.has("fix") else None
        if kind == "symptom" and role != "user":
            return None  # an assistant that speaks of errors is mostly explaining them
        is_plain_work = kind == "fix" and not (self.debugging or self._remark)
        return cues.kind_of_sentence(sentence) if is_plain_work else kind


def _is_statement(sentence: str) -> bool:
    is_question = sentence.endswith("?") and not sentence.lower().startswith("why")
    if is_question or len(sentence.split()) < _FEWEST_WORDS:
        return False
    return not (cues.is_request(sentence) or cues.tells_of_recovery(sentence))


def without_code(text: str) -> str:
    """Code is left out, except for the first line of an error pasted as code."""
    return _FENCED.sub(_first_error, text)


def _sentences(text: str) -> Iterator[str]:
    for line in without_code(text).splitlines():
        if is_machine_line(line):
            if not line[0].isspace() and not line.startswith("Traceback"):
                yield line
        else:
            yield from split_sentences(_MARKUP.sub("", line))


def _first_error(code: re.Match[str]) -> str:
    lines = (line for line in code[0].splitlines() if is_machine_line(line))
    return next((line for line in lines if cues.tells_of_trouble(line)), "")
