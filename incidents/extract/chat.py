"""Finds the speakers and times in a pasted chat or ticket trail, which are not what was said."""

import re
from collections import Counter
from dataclasses import dataclass

from memory.text.vocabulary import kind_of_heading, kind_of_label
from precedent_client.sentences import is_machine_line

_TIME = (
    r"\d{1,2}[:h]\d\d(?::\d\d)?(?:\.\d+)?(?: ?[AaPp]\.?[Mm]\b\.?| ?Uhr|Z)?"
    r"(?: ?(?:UTC|GMT|[CEMP][SD]?T|[CEW]ES?T|[ABIJK]ST|AE[SD]T)\b)?"
)
_DAY = (
    r"\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|\d{1,2}[-/.](?:\d{1,2}|[A-Z][a-z]{2})[-/.]\d{2,4}|\d{1,2}/\d{1,2}"
    r"|[A-Z][a-z]{2,8}\.? \d{1,2}(?:st|nd|rd|th)?(?:, \d{4})?|\d{1,2} [A-Z][a-z]{2,8}(?: \d{4})?"
    r"|(?i:today|yesterday|heute|gestern|hoy|ayer|hoje|ontem|aujourd['’]hui|hier|сегодня|вчера)"
    r"|(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?|今日|今天|昨日|昨天|오늘|어제"
)
_STAMP = (
    rf"(?:(?:{_DAY})(?:,? (?:(?:at|um|à|às|a las|в) )?|T))?"
    rf"(?:(?:午前|午後|上午|下午|오전|오후) ?)?{_TIME}"
)
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_WHEN = rf"[\[(]?(?:{_STAMP}|\d{{4}}-\d\d-\d\d|{_MONTH} \d\d?|\d\d? {_MONTH})[\])]?"
_NAME = r"@?[^\W\d][\w.'’@-]{0,29}(?:,? [\w.'’-]{1,20}){0,2}(?: \([^()\n]{1,24}\))?"

# What opens a line of a timeline.
LEADING_TIME = re.compile(
    rf"(?:[*_`]{{0,2}}~?{_WHEN}[*_`]{{0,2}}(?: *[-–—:|]+[*_]{{0,2}})?[ \t]+){{1,3}}"
)
_ONLY_TIME = re.compile(rf"\s*{_WHEN}\s*")
# Slack, Teams and Discord put the speaker above the message.
_ABOVE = [
    re.compile(
        rf"\s*\**(?P<name>{_NAME}?)\**(?: +(?:APP|BOT))?(?P<gap>\s+[—–·-]\s+|,?\s+){_WHEN}:?\s*"
    ),
    re.compile(rf"\s*\[{_STAMP}\](?P<gap> )(?P<name>{_NAME})\s*"),
    re.compile(
        rf"\W{{0,4}}(?P<name>{_NAME}?)(?P<gap> added a comment| commented| wrote:)(?: .{{0,40}})?"
    ),
]
# IRC, logs and people who type a chat out put the speaker before it.
_BEFORE = [
    re.compile(rf"\s*(?:{_WHEN}\s+)?<[@+ ]?(?P<name>[^\s<>]{{1,30}})>\s+"),
    re.compile(
        rf"\s*(?:[-*] )?(?:{_WHEN}(?: [-–—|])?\s+)?\**(?P<name>{_NAME}?)\**(?:,? ?{_WHEN})?"
        r"\**(?: ?:\**\s+|：| [|>] )"
    ),
    re.compile(rf"\s*\*\*(?P<name>{_NAME})\*\* +"),
]
_FURNITURE = re.compile(
    r"\s*(?:(?::[\w+-]+:\s*\d*\s*)+|\d{1,2}|\d+ repl(?:y|ies).*|Last reply .*"
    r"|View thread|APP|BOT)\s*"
)
_ONE_WORD = re.compile(r"[^\W\d][\w.-]{1,20}\s*")
# The end of a time, and fields that a note may well repeat.
_NO_NAME = re.compile(r"UTC|GMT|[A-Z]{1,3}T|[AP]M|PR|MR|Error|Host|Commit|Ticket|Link|URL|Log")
_LONGEST_HEADER = 90


@dataclass(frozen=True)
class Turn:
    speaker: str
    # Where in its line the words begin; at its end, if the line holds none.
    start: int


def turns_in(lines: list[str]) -> dict[int, Turn]:
    """By line number, for each line that belongs to a message. Empty unless this is a chat."""
    heads = _speakers_above(lines)
    if not (is_above := len(heads) > 1):
        heads = _speakers_before(lines)
    if not heads:
        return {}
    turns, speaker = {}, ""
    for number in range(min(heads), len(lines)):
        line = lines[number]
        if number in heads:
            turns[number] = heads[number]
            speaker = heads[number].speaker
        elif line.startswith("## ") or (
            _opens_with_label(line) and not (is_above and lines[number - 1].strip())
        ):
            speaker = ""  # Whoever pasted the chat goes on.
        elif speaker:
            short = len(line) <= _LONGEST_HEADER
            is_empty = short and (_ONLY_TIME.fullmatch(line) or _FURNITURE.fullmatch(line))
            turns[number] = Turn(speaker, len(line) if is_empty else 0)
    return turns


def is_chat(text: str) -> bool:
    """Whether messages make up the text, as opposed to being quoted in a write-up."""
    lines = text.split("\n")
    turns = turns_in(lines)
    return bool(turns) and min(turns) < 4 and not any(line.startswith("## ") for line in lines)


def part_from_chat(text: str) -> tuple[str, str]:
    """What stands around the messages in a text, and the messages as they were pasted."""
    lines = text.split("\n")
    turns = turns_in(lines)
    around = "\n".join("" if number in turns else line for number, line in enumerate(lines))
    return around.strip(), "\n".join(lines[number] for number in turns).strip()


def _speakers_above(lines: list[str]) -> dict[int, Turn]:
    found: dict[int, tuple[str, bool]] = {}
    for number, line in enumerate(lines):
        if len(line) > _LONGEST_HEADER:
            continue
        if head := next(filter(None, (shape.fullmatch(line) for shape in _ABOVE)), None):
            found[number] = head["name"], head["gap"] != " "
        elif (
            number and _ONLY_TIME.fullmatch(line) and re.fullmatch(_NAME, lines[number - 1].strip())
        ):
            found[number - 1] = lines[number - 1].strip(), False
    if not found:
        # Copied without times, a speaker is a word that stands alone again and again.
        alone = {n: line.strip() for n, line in enumerate(lines) if _ONE_WORD.fullmatch(line)}
        if 0 in alone and len(alone) > len(set(alone.values())) + 1:
            found = {number: (name, False) for number, name in alone.items()}
    times = Counter(name for name, _ in found.values())
    # "back up 17:38" has the shape of a speaker, but not a name's capitals, and is said once.
    return {
        number: Turn(name, len(lines[number]))
        for number, (name, set_off) in found.items()
        if (set_off or times[name] > 1 or name.istitle() or " " not in name) and not _is_label(name)
    }


def _speakers_before(lines: list[str]) -> dict[int, Turn]:
    heads, timed = {}, 0
    for number, line in enumerate(lines):
        head = next(filter(None, (shape.match(line[:200]) for shape in _BEFORE)), None)
        is_name = head and not _is_label(head["name"]) and not _NO_NAME.fullmatch(head["name"])
        if head and is_name and not is_machine_line(line):
            heads[number] = Turn(head["name"], head.end())
            timed += bool(re.search(r"\d:\d\d|<|\d-\d\d-\d", head[0]))
    speakers = {turn.speaker for turn in heads.values()}
    # The fields of a form never repeat, and carry no times.
    takes_turns = len(heads) > len(speakers) > 1 or timed > 1
    is_form = timed < 2 and 2 * sum(map(_opens_with_label, lines)) >= len(heads)
    return heads if takes_turns and not is_form and 3 * len(heads) >= sum(map(bool, lines)) else {}


def _opens_with_label(line: str) -> bool:
    label, colon, _ = line[:60].partition(":")
    return bool(colon) and _is_label(label.strip("*_- "))


def _is_label(name: str) -> bool:
    return bool(kind_of_label(name) or kind_of_heading(name))
