"""Find the header in a grid of cells, past any title rows, and name each row's cells by it."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from incidents.imports.readers.limits import MOST_COLUMNS
from incidents.imports.readers.records import Row
from incidents.imports.readers.tables.columns import field_named
from incidents.imports.readers.text import tidy

# The apostrophe that keeps a spreadsheet from reading text as a formula.
_GUARD = re.compile(r"^'(?=[=+@-])")
# Narrow, since "Source maps are missing" and "#12 Logins fail" are rows with only a title.
_REMARK = re.compile(
    r"(?i)#(?!\d)|(?:generated|exported|source|notes?) ?:|\(?\d+ rows"
    r"|(?:generated|exported) (?:(?:on|at|by|from|with)\b|\d)"
)


def rows_under_header(grid: Iterator[tuple[int, list[str]]]) -> Iterator[Row]:
    cleaned = ((number, [clean(cell) for cell in cells]) for number, cells in grid)
    filled = ((number, cells) for number, cells in cleaned if any(cells))
    top = list(islice(filled, 20))
    if not top:
        return
    place = max(range(len(top)), key=lambda index: _likeness(top[index][1]))
    header = top[place][1]
    names = [column_name(name) or f"Column {i}" for i, name in enumerate(header, 1)]
    for number, cells in chain(top[place + 1 :], filled):
        if cells == header or _is_footer(cells, len(names)):
            continue
        if any(cells[len(names) :]):
            problem = f"It has {len(cells)} cells and the header {len(names)}; is a quote missing?"
            yield Row(number, {}, problem)
            continue
        named: dict[str, str] = {}
        # Jira repeats a column for each label and comment.
        for name, cell in zip(names, cells, strict=False):
            if cell:
                named[name] = f"{named[name]}\n\n{cell}" if name in named else cell
        yield Row(number, named)


def clean(cell: str) -> str:
    return _GUARD.sub("", tidy(cell).strip()) if cell else ""


def column_name(name: str) -> str:
    return " ".join(name.split())[:200]


def _likeness(cells: list[str]) -> tuple[int, int]:
    """To a header. A data row may hold one cell that reads like a column's name, but rarely two."""
    known = len({field_named(cell) for cell in cells[:MOST_COLUMNS]} - {None})
    return known if known > 1 else 0, sum(map(bool, cells)) * 2 > len(cells) and min(
        sum(map(bool, cells)), 2
    )


def _is_footer(cells: list[str], width: int) -> bool:
    filled = [cell for cell in cells if cell]
    if re.fullmatch(r"(?i)(?:grand |sub)?totals?:?|sum", filled[0]):
        return not any(re.search(r"[^\W\d]", cell) for cell in filled[1:])
    remark = _REMARK.match(filled[0])
    return width > 1 and len(filled) == 1 and cells[0] == filled[0] and bool(remark)
