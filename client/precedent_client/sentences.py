"""Cut text into sentences and pieces, and tell machine output from what a person wrote."""

import re
from collections.abc import Iterator

# Brackets, quotes and inline code: nothing inside them ends a sentence or starts a label.
_ENCLOSED = re.compile(
    r"`[^`\n]{1,400}`|\((?>(?:[^()]|\([^()]{0,200}\)){0,400})\)"
    r"|\"[^\"\n]{1,300}\"|“[^”\n]{1,300}”"
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bapprox)(?<!\.\.)[.!?](?=\s)|[。！？]"
)
_MACHINE_LINE = re.compile(
    r"""(?x)\s{0,40}(?:
        at\ [\w$.<>/]+\ ?\( | at\ \S+\.\w+:\d+ | File\ ".*",\ line\ \d | Traceback\ \(
      | Caused\ by:\ [\w$]+\. | \.\.\.\ \d+\ more | goroutine\ \d+\ \[ | panic:\  | \#\d+\ +0x
      | \$\ \S | npm\ (?:ERR!|error)
      | (?:[\w$]+\.)*[A-Z]\w*(?:Error|Exception)(?::|$) | Exception\ in\ thread
      | \[?(?:\d{4}-\d\d-\d\d[T\ ][\d:.,+Z]+\]?\ +\[?)?(?:ERROR|FATAL|WARN|INFO|DEBUG)\b
    )"""
)


def blank_enclosed(text: str) -> str:
    """The text at the same length, with the inside of brackets, quotes and code blanked."""
    return _ENCLOSED.sub(
        lambda found: found[0][0] + "\0" * (len(found[0]) - 2) + found[0][-1], text
    )


def split_sentences(text: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(blank_enclosed(text))]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [piece for piece in pieces if piece]


def is_machine_line(line: str) -> bool:
    """Whether a line belongs to a stack trace, a log or a shell session."""
    return bool(_MACHINE_LINE.match(line[:400]))


def cut(text: str, most: int) -> Iterator[str]:
    """Pieces of at most `most` characters, cut at the largest natural break on offer."""
    start = 0
    while len(text) - start > most:
        breaks = (
            text.rfind(mark, start + most // 3, start + most)
            for mark in ("\n\n", "\n", ". ", "。", " ")
        )
        end = next((found + 1 for found in breaks if found >= 0), start + most)
        if piece := text[start:end].strip():
            yield piece
        start = end
    if piece := text[start:].strip():
        yield piece


def shorten(text: str, most: int) -> str:
    """One line of at most `most` characters."""
    line = " ".join(text[: most * 4].split())
    return line if len(line) <= most else next(cut(line, most - 1)) + "…"
