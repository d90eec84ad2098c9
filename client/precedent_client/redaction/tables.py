"""Names and values in tables: Markdown, Jira, HTML, box-drawn, aligned and comma-separated."""

from collections.abc import Iterator
from typing import NamedTuple

from .names import ABOUT, MENTION, Secrecy, parts_of, secrecy_of
from .records import HOLDING
from .rules import Span, compiled
from .values import is_random, is_secret, is_strong
from .wording import GRAMMAR, describes, is_wordy

_RULER = r"[\s|+:=~_\u2500-\u257f-]+"
_CELLS = {
    "|": r"(?:^ *\|\|?|\|\|?|^)((?:\\\||`[^`\n]{1,200}`|[^|\n])*)",
    "\t": r"(?:^|\t)([^\t\n]*)",
    " ": r"(\S+(?: \S+)*)",
    "word": r"(\S+)",  # a cell that fills its column leaves one space
    ",": r'(?:^|,)("[^"\n]*"|[^,\n]*)',
    ";": r'(?:^|;)("[^"\n]*"|[^;\n]*)',
}
_DIGEST = r"[0-9a-f]{7,12}|[0-9a-f]{8}-[0-9a-f-]{27}|\d+"
_MOST_CELLS = 60


class _Cell(NamedTuple):
    text: str
    start: int


def find_in_tables(text: str, lowered: str) -> Iterator[Span]:
    if not any(sign in text for sign in ("|", "\t", "  ", "\n")):
        return
    header: list[_Cell] = []
    separator = ""
    for line in compiled(r"(?m)^.*$").finditer(text):
        row = line[0]
        is_named = compiled(MENTION).search(lowered, *line.span())
        if not (header or is_named or "value" in lowered[line.start() : line.end()]):
            continue
        if compiled(_RULER).fullmatch(row):
            continue
        found = _separator(row)
        if found != separator and not (header and separator in ",;" and separator in row):
            header, separator = [], found
        if not separator:
            continue
        cells = _cells(row, line.start(), separator)
        if separator == " " and header and len(cells) < len(header) == len(row.split()):
            cells = _cells(row, line.start(), "word")
        if is_named and (header or separator not in ",;"):
            yield from _in_row(cells, header)
        if len(cells) == len(header):
            yield from _under_header(cells, header)
        elif header and separator == " " and len(cells) > 1:  # an empty cell leaves no trace
            yield from _under_header(cells[-1:], header[-1:], stated=False)
        if len(cells) != len(header) and _is_header(cells):
            header = cells


def _separator(row: str) -> str:
    if " | " in row or (row.count("|") > 1 and row.lstrip().startswith("|")):
        return "|"
    row = row.strip()
    if "  " in row:
        return " "
    if "\t" in row:
        return "\t"
    return next((sign for sign in ",;" if sign in row and f"{sign} " not in row), "")


def _cells(row: str, offset: int, separator: str) -> list[_Cell]:
    cells = []
    for found in compiled(_CELLS[separator]).finditer(row):
        text = found[1].strip()
        for mark in ("**", "`", '"'):
            if len(text) > 2 * len(mark) and text.startswith(mark) and text.endswith(mark):
                text = text[len(mark) : -len(mark)]
        cells.append(_Cell(text, offset + found.start(1) + found[1].find(text)))
        if len(cells) == _MOST_CELLS:
            break
    return cells


def _secrecy_of_label(label: str) -> Secrecy | None:
    is_label = compiled(r"[\w./:*-]{2,80}(?: [\w.-]{1,20}){0,3}(?: \([^()]{1,30}\))?:?")
    if not is_label.fullmatch(label) or not GRAMMAR.isdisjoint(label.split()):
        return None
    return secrecy_of(label.partition(" (")[0])


def _holds_values(label: str) -> bool:
    parts = parts_of(label[:40])
    return bool(parts) and parts[-1] in HOLDING


def _is_header(cells: list[_Cell]) -> bool:
    labels = [cell.text for cell in cells if cell.text]
    if len(labels) < 2 or not all(
        compiled(r"[A-Za-z#][\w ./()#-]{0,40}").fullmatch(label) for label in labels
    ):
        return False
    names = [label.rstrip("0123456789") for label in labels]
    if not all(is_wordy(name) or len(name) < 9 or "(" in name for name in names):
        return False
    if any(map(_holds_values, labels)):
        return True
    # A row of two cells that starts with the credential's name is a pair: `Password  tulip`.
    return any(map(_secrecy_of_label, labels[1:] if len(labels) == 2 else labels)) or (
        bool(_secrecy_of_label(labels[0])) and not ABOUT.isdisjoint(parts_of(labels[1]))
    )


def _under_header(cells: list[_Cell], header: list[_Cell], stated: bool = True) -> Iterator[Span]:
    for label, cell in zip(header, cells, strict=True):
        secrecy = _secrecy_of_label(label.text)
        if not secrecy and _holds_values(label.text):
            is_marked = any(other.text == "SecureString" for other in cells)
            secrecy = Secrecy.LIKELY if is_marked else None
        if secrecy:
            yield from _judged(cell, secrecy, stated and secrecy is Secrecy.PASSWORD)


def _in_row(cells: list[_Cell], header: list[_Cell]) -> Iterator[Span]:
    """A row is judged alone first, and its header only adds, so that cutting it out is safe."""
    filled = [place for place, cell in enumerate(cells) if cell.text]
    named = next((place for place in filled[:-1] if _secrecy_of_label(cells[place].text)), None)
    secrecy = None if named is None else _secrecy_of_label(cells[named].text)
    if named is None or not secrecy:
        return
    for place in filled[filled.index(named) + 1 :]:
        cell = cells[place]
        if len(header) == len(cells) and _holds_values(header[place].text):
            yield from _judged(cell, secrecy, True)
        elif len(filled) == 2:
            yield from _judged(cell, secrecy, cells[named].text == "Password" and not header)
        elif is_random(cell.text):
            yield from _judged(cell, secrecy, False)
        elif secrecy >= Secrecy.SECRET and not compiled(_DIGEST).fullmatch(cell.text):
            label = parts_of(header[place].text) if len(header) == len(cells) else None
            is_value = place == named + 1 == filled[-1] or (label and ABOUT.isdisjoint(label))
            if is_value or is_strong(cell.text):
                yield from _judged(cell, secrecy, False)


def _judged(cell: _Cell, secrecy: Secrecy, stated: bool) -> Iterator[Span]:
    """People write remarks in tables, so words are a credential only if they are no sentence."""
    text = cell.text
    said = text.split()
    if len(said) == 2 and text[-1] in "!#$*" and is_strong(text.replace(" ", "")):
        yield Span(cell.start, cell.start + len(text), secrecy.kind)
        return
    if len(said) > 1:
        is_phrase = len(said) > 3 and text.islower() and GRAMMAR.isdisjoint(said)
        if not (stated and is_phrase and all(map(str.isalpha, said))):
            if not said[1].startswith(("(", "->")):
                return
            text, stated = said[0].strip("`"), False
    stated = stated and not describes(text) and not (text.isalpha() and not text.islower())
    if is_secret(text, secrecy, stated=stated) and (stated or text[0] not in "(["):
        start = cell.start + cell.text.find(text)
        yield Span(start, start + len(text), secrecy.kind)
    if len(said) == 3 and said[1] == "->" and is_secret(said[2], secrecy, stated=False):
        end = cell.start + len(cell.text)
        yield Span(end - len(said[2]), end, secrecy.kind)
