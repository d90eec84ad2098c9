"""CSV and TSV, whatever their separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from incidents.imports.readers.limits import MB, Unreadable
from incidents.imports.readers.records import Row
from incidents.imports.readers.tables.columns import field_named
from incidents.imports.readers.tables.grid import rows_under_header
from incidents.imports.readers.text import TextFile

# A pasted log makes a cell longer than the default allows.
csv.field_size_limit(10 * MB)

_SEPARATORS = ",\t;|"
_DECLARED = re.compile(r"\"?sep=(.)\"?[\r\n]", re.IGNORECASE)


def find_separator(head: str, *, sure: bool) -> str | None:
    """The separator that gives a table. Unless `sure` of one, its header must be telling."""
    if declared := _DECLARED.match(head):
        return declared[1]
    fits = {separator: _fit(head, separator) for separator in _SEPARATORS}
    best = max(fits, key=lambda separator: fits[separator])
    known, regular, _ = fits[best]
    return best if sure or (known >= 2 and regular >= 0.7 and best != "|") else None


def _fit(head: str, separator: str) -> tuple[int, float, int]:
    """How many columns have known names, how regular the rows are, and how wide."""
    try:
        lines = islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), 60)
        rows = [row for row in lines if any(cell.strip() for cell in row)]
    except csv.Error:
        return 0, 0, 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, 0, 0
    width, count = widths.most_common(1)[0]
    headers = [row for row in rows[:12] if len(row) >= width]
    known = max((sum(bool(field_named(cell)) for cell in row) for row in headers), default=0)
    first = next(index for index, row in enumerate(rows) if len(row) == width)
    return known, count / (len(rows) - min(first, 4)), width


def read_delimited(file: TextFile, separator: str) -> Iterator[Row]:
    return rows_under_header(_lines(file, separator))


def _lines(file: TextFile, separator: str) -> Iterator[tuple[int, list[str]]]:
    ended = False

    def source() -> Iterator[str]:
        nonlocal ended
        yield from file.open()
        ended = True

    number = 0
    try:
        reader = csv.reader(source(), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(reader, 1):
            # Only an open quotation mark makes the reader look past the last line for a row.
            if ended:
                raise Unreadable(f"Row {number} opens a quotation mark that is never closed.")
            if number > 1 or not _DECLARED.match(separator.join(cells) + "\n"):
                yield number, cells
    except (csv.Error, ValueError) as error:
        raise Unreadable(f"Row {number + 1} cannot be read: {error}.") from error
