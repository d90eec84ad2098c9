"""Plain text: underlined or capitalised headings, bullets and paragraphs."""

import re
from textwrap import dedent

from incidents.imports.readers.documents import headings
from incidents.imports.readers.documents.blocks import Block, Document, Shape
from incidents.imports.readers.documents.to_markdown import fenced
from memory.text.runbooks import part_named

_RULE = re.compile(r"([=\-~^*_#])\1{2,}")
_BULLET = re.compile(r"( *)(?:[-*•◦▪●○‣–\uf0b7]|(?P<number>\d{1,2})[.)]) +(?=\S)")
_FRAMED = re.compile(r"(={2,6}|h[1-6]\.) ?(\w.{0,120}?)[ =]*")
_MARKUP = re.compile(r"(?m)\S[^\n]*\*|[\\|<$&{]|(?<!\w)_|^[#>]|^ {2,}\S| --?[a-z]")


def read_plain(text: str) -> Document:
    lines = text.expandtabs(4).split("\n")
    blocks: list[Block] = []
    pending: list[str] = []
    shape: Shape = "paragraph"
    level = number = 0

    def flush() -> None:
        if pending:
            blocks.append(Block(shape, "\n".join(pending), level, number=number))
            pending.clear()

    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        words = line.strip()
        if not words or _RULE.fullmatch(words):
            flush()
        elif heading := _heading(words, following.strip(), opens=not pending):
            flush()
            blocks.append(heading)
        elif bullet := _BULLET.match(line):
            flush()
            shape, level = "item", min(len(bullet[1]) // 2 + 1, 8)
            number = int(bullet["number"] or 0)
            pending.append(line[bullet.end() :].strip())
        else:
            # Text copied from a PDF has no gap between a list and the next heading.
            if shape == "item" and line[0].isupper() and _names_a_part(words):
                flush()
            if not pending:
                shape, level, number = "paragraph", 0, 0
            pending.append(words)
    flush()
    return Document(blocks, markdown=_as_markdown(lines))


def _as_markdown(lines: list[str]) -> str:
    """Plain text does not mark its commands, so what Markdown might alter is fenced as it is."""
    pieces: list[str] = []
    for chunk in re.split(r"\n\s*\n", "\n".join(lines).strip("\n")):
        first, *rest = chunk.split("\n")
        words = first.strip()
        heading = _heading(words, rest[0].strip() if rest else "", opens=True)
        if heading or (not first[:1].isspace() and len(words) < 50 and part_named(words)):
            pieces.append(f"{'##' if pieces else '#'} {heading.text if heading else words}")
            chunk = "\n".join(line for line in rest if not _RULE.fullmatch(line.strip()))
        chunk = dedent(chunk).rstrip()
        if _MARKUP.search(chunk):
            pieces.append(fenced(chunk))
        elif chunk:
            pieces.append(chunk.replace("\n", "  \n"))
    return "\n\n".join(pieces)


def _names_a_part(words: str) -> bool:
    return len(words) < 50 and not words.endswith(".") and headings.is_known(words)


def _heading(words: str, following: str, *, opens: bool) -> Block | None:
    if len(words) > 130:
        return None
    if opens and _RULE.fullmatch(following):
        return Block("heading", words, 1 if following[0] == "=" else 2)
    if framed := _FRAMED.fullmatch(words):
        marker = framed[1]
        return Block("heading", framed[2], int(marker[1]) if marker[0] == "h" else len(marker))
    if opens and re.fullmatch(r"(?:\d+\.? )?[A-Z][A-Z &/'?-]{5,60}:?", words):
        return Block("heading", words, 2)
    return None
