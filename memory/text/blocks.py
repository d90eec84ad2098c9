"""The layout of a note: headings, paragraphs, list items and code.

Notes are seldom valid Markdown (a stack trace has no fence, a label no blank line before it), and
every line must survive as typed, so this reads lines instead of asking a Markdown parser.
"""

import re
from dataclasses import dataclass
from typing import Literal

from precedent_client.sentences import is_machine_line

from .vocabulary import kind_of_heading, kind_of_label

BULLET = re.compile(r"[ \t]{0,40}(?:[-*+•–]|(?P<number>\d{1,3})[.)])[ \t]+(?:\[ \] )?")
_FENCE = re.compile(r"[ \t]{0,40}(`{3,}+|~{3,}+)[^`]*$")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+\S")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,}|~{3,}|\^{3,})\s*$")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_\n]{1,80}\1:?\s*$")
_FIELD = re.compile(r"[ \t]{0,40}[*_【]{0,2}([^\W\d][\w '’\xa0\u202f-]{0,30}?)[*_]{0,2}[:：】]")
_LOWEST_HEADING = 7


@dataclass
class Block:
    shape: Literal["heading", "paragraph", "item", "code"]
    lines: list[str]
    after_gap: bool
    level: int = 0  # of a heading

    @property
    def text(self) -> str:
        return "\n".join(self.lines).rstrip()


def read_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    fence, gap = "", True
    for line in re.split(r"\r\n?|\n", text.lstrip("\ufeff")):
        last = blocks[-1] if blocks and not gap else None
        if fence:
            blocks[-1].lines.append(line)
            fence = "" if line.strip().startswith(fence) else fence
            continue
        if not line.strip():
            gap = True
            continue
        if last and _is_underlined(last, line):
            last.shape, last.level = "heading", 1 if line[0] == "=" else 2
        elif opening := _FENCE.match(line):
            fence = opening[1]
            blocks.append(Block("code", [line], gap))
        elif last and _continues(last, line):
            last.lines.append(line)
        else:
            blocks.append(_begin(line, gap))
        gap = False
    return blocks


def _is_underlined(block: Block, line: str) -> bool:
    if block.shape not in ("paragraph", "heading") or len(block.lines) > 1:
        return False
    return bool(_UNDERLINE.match(line)) and len(block.lines[0]) <= 120


def _begin(line: str, gap: bool) -> Block:
    if heading := _HEADING.match(line):
        return Block("heading", [line], gap, len(heading[1]))
    if BULLET.match(line):
        return Block("item", [line], gap)
    if is_machine_line(line) or (_indent(line) >= 4 and not _is_labelled(line)):
        return Block("code", [line], gap)
    if _is_bare_heading(line, gap) or (_BOLD_LINE.match(line) and ":" not in line):
        return Block("heading", [line], gap, _LOWEST_HEADING)
    return Block("paragraph", [line], gap)


def _is_bare_heading(line: str, gap: bool) -> bool:
    """A part's name alone on its line. Without a gap above, it may be wrapped prose."""
    words = line.strip()
    if words[0].islower():
        return gap and bool(kind_of_label(words) and kind_of_heading(words))
    is_short = len(words.split()) <= 3 and not _indent(line)
    is_name = words[-1].isalpha() and (words[0].isalpha() or words[0] in "■●◆▼")
    return (gap or is_short) and is_name and bool(kind_of_heading(line))


def _continues(block: Block, line: str) -> bool:
    if block.shape == "heading" or _HEADING.match(line):
        return False
    indented = _indent(line) > _indent(block.lines[0])
    if block.shape == "code":
        return not _FENCE.match(block.lines[0]) and (indented or is_machine_line(line))
    if block.shape == "item" and indented:
        return not _is_labelled(line) and not block.lines[0].rstrip("* ").endswith(":")
    starts_anew = BULLET.match(line) or _BOLD_LINE.match(line) or is_machine_line(line)
    return not (
        starts_anew or _is_labelled(line) or _is_field(line) or _is_bare_heading(line, gap=False)
    )


def _is_labelled(line: str) -> bool:
    field = _FIELD.match(BULLET.sub("", line[:120], count=1))
    return bool(field and kind_of_label(field[1]))


def is_other_field(block: Block) -> bool:
    """Whether a block opens with a bold label that is none of ours, such as "**Status**:"."""
    text = BULLET.sub("", block.lines[0][:120], count=1)
    return _indent(block.lines[0]) == 0 and text.startswith("**") and _is_field(text)


def _is_field(line: str) -> bool:
    """A line like "Owner: payments" ends the entry above it; "Error: timeout" belongs to it."""
    field = _FIELD.match(line)
    if not field or field[1].lower() in ("error", "evidence", "example", "log", "commit", "pr"):
        return False
    return field[1][0].isupper() and field[1].count(" ") < 3


def _indent(line: str) -> int:
    expanded = line[:80].expandtabs(4)
    return len(expanded) - len(expanded.lstrip())
