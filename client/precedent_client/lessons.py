"""Follow a conversation and keep what it teaches. Shared by transcripts and by `/add`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from . import cues
from .sentences import is_machine_line, shorten, split_sentences

MOST_LESSON = 1000  # characters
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


@dataclass
class Listener:
    """Hears a conversation in order. What a sentence means depends on what came before it."""

    lessons: list[Lesson] = field(default_factory=list)
    recovered: bool = False
    # The latest plain statement. Causes and fixes are often told with no telltale word at all.
    _remark: Lesson | None = None
    _opening: Lesson | None = None

    @property
    def debugging(self) -> bool:
        return self.has("symptom")

    def has(self, *kinds: str) -> bool:
        return any(lesson.kind in kinds for lesson in self.lessons)

    def hear(self, role: str, text: str, at: datetime | None = None) -> None:
        technical = self.debugging or cues.is_technical(text)
        for sentence in _sentences(text):
            said = Lesson("note", shorten(sentence, MOST_LESSON), occurred_at=at)
            if self.debugging and cues.tells_of_relapse(sentence) and self.relapse(said.text):
                continue
            if technical or self._opening:
                self._weigh(role, said)

    def keep(self, lesson: Lesson) -> None:
        if any(lesson.text == kept.text for kept in self.lessons):
            return
        if lesson.kind == "symptom" and self._count("symptom") >= _MOST_SYMPTOMS:
            return
        if lesson.kind in ("root_cause", "fix", "hypothesis", "ruled_out"):
            self._take_opening_as_symptom()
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

    def _take_opening_as_symptom(self) -> None:
        """Talk of causes or recovery shows that what the user first said was a complaint."""
        if self._opening and not self.debugging:
            self.lessons.append(replace(self._opening, kind="symptom"))

    def _count(self, kind: str) -> int:
        return sum(lesson.kind == kind for lesson in self.lessons)

    def _weigh(self, role: str, said: Lesson) -> None:
        recovery = cues.tells_of_recovery(said.text)
        if recovery and self._remark:
            self._take_opening_as_symptom()
        recovery = recovery and self.debugging
        kind = cues.kind_of_sentence(said.text, debugging=self.debugging)
        self.recovered = self.recovered or recovery
        words = len(said.text.split())
        if words < _FEWEST_WORDS and not (kind == "symptom" and cues.is_technical(said.text)):
            return
        if recovery and kind in (None, "symptom"):
            # "With the index the query is fine again" tells the fix; "tests pass now" does not.
            kind = "fix" if words >= 2 * _FEWEST_WORDS and not self.has("fix") else None
        elif kind == "symptom" and role != "user":
            kind = None  # an assistant that speaks of errors is mostly explaining them
        if kind:
            self.keep(replace(said, kind=kind))
        elif not (recovery or said.text.endswith("?") or cues.is_request(said.text)):
            if role != "user" and words >= 2 * _FEWEST_WORDS:
                self._remark = said
            elif role == "user" and self._opening is None:
                self._opening = said


def _sentences(text: str) -> Iterator[str]:
    """Code is left out, except for the first line of an error pasted as code."""
    for line in _FENCED.sub(_first_error, text).splitlines():
        if is_machine_line(line):
            if not line[0].isspace() and not line.startswith("Traceback"):
                yield line
        else:
            yield from split_sentences(_MARKUP.sub("", line))


def _first_error(code: re.Match[str]) -> str:
    lines = (line for line in code[0].splitlines() if is_machine_line(line))
    return next((line for line in lines if cues.tells_of_trouble(line)), "")
