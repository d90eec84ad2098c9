"""The lines of a private key, whatever stands before and between them."""

from collections.abc import Iterator

from .rules import MASK, Span, compiled
from .values import is_random

KIND = "private_key"

_BEGIN = (
    r"BEGIN (?:[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?|OpenVPN Static key V1) ?-{0,5}"
    r"|Private-Lines: \d+"
)
_END = r"END (?:[A-Z0-9 ]{0,24}PRIVATE KEY|OpenVPN Static key)"
_RUN = r"(?<![A-Za-z0-9+/])(?:(?<=\\)[nr])?((?>[A-Za-z0-9+/]+={0,2}))"
_HEADER = r" ?(?:(?:Proc-Type|DEK-Info|Version|Comment): .*)?"
_LONGEST = 16_384  # an RSA key of 8,192 bits, with a long prefix on each line


def find_private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text and "Private-Lines" not in text and "Static key" not in text:
        return
    marks = list(compiled(rf"(?P<begin>{_BEGIN})|{_END}").finditer(text))
    for place, mark in enumerate(marks):
        following = marks[place + 1] if place + 1 < len(marks) else None
        if mark["begin"]:
            end = min(following.start() if following else len(text), mark.end() + _LONGEST)
            is_closed = bool(following and not following["begin"] and end == following.start())
            yield from _body(text, mark.end(), end, is_closed)
        elif not place or not marks[place - 1]["begin"]:
            start = max(marks[place - 1].end() if place else 0, mark.start() - _LONGEST)
            yield from _tail(text, start, mark.start())


def _body(text: str, start: int, end: int, is_closed: bool) -> Iterator[Span]:
    """Without an end mark, a key stops at the first line that is none of it."""
    last_end = None
    for line in compiled(r"[^\n]+").finditer(text, start, end):
        runs = list(compiled(_RUN).finditer(text, *line.span()))
        found = [run for run in runs if _is_key_line(run[1], len(runs) == 1)]
        if last_end or found:
            # The last line is short. It is padded, or it stands directly before the end mark.
            rest = [run for run in runs if run.start() >= (found[-1].end() if found else 0)]
            found += [run for run in rest if _is_last_line(text, run.span(1), end, is_closed)][-1:]
        for run in found:
            last_end = run.end(1)
            yield Span(*run.span(1), KIND)
        is_skipped = (
            line.start() == start or MASK in line[0] or compiled(_HEADER).fullmatch(line[0])
        )
        if not (found or is_closed or is_skipped):
            return


def _is_key_line(run: str, is_alone: bool) -> bool:
    if is_alone and len(run) >= 16:
        return not run.isalpha() or is_random(run)
    return len(run) >= 24 and (is_random(run) or "AAAA" in run)


def _is_last_line(text: str, span: tuple[int, int], end: int, is_closed: bool) -> bool:
    run, after = text[span[0] : span[1]], text[span[1] : min(end, span[1] + 300)]
    if run in ("n", "r", "+", "REDACTED"):
        return False
    if run.endswith("=") and not compiled(r"[\w\"'<\[{]").match(after):
        return True
    if compiled(r"\s*-{3,5} ?END").match(after):
        return True
    is_final = compiled(r"(?:\\[nr]|[\"',+ ])*(?:\n(?: ?=[\w+/]{4}\n)?[^\n]*)?-{3,5} ?")
    return is_closed and bool(is_final.fullmatch(after) or is_random(run))


def _tail(text: str, start: int, end: int) -> Iterator[Span]:
    """The end of a key whose beginning was cut off."""
    for line in reversed(list(compiled(r"[^\n]+").finditer(text, start, end))[:-1]):
        run = compiled(r" ?([A-Za-z0-9+/]{4,}={0,2})").fullmatch(text, *line.span())
        if not run or not (run[1].endswith("=") or is_random(run[1])):
            return
        yield Span(*run.span(1), KIND)
