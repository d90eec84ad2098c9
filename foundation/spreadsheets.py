"""CSV in which no cell can act as a formula, or on a terminal."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import IO

from foundation.controls import spelled_out
from precedent_client.terminal import uncoloured

Row = Sequence[object]

# Excel spills a longer cell into new rows, where its text would start a cell unguarded.
_MOST_IN_A_CELL = 32_000


def write_csv(file: IO[bytes], rows: Iterable[Row]) -> None:
    # Without the byte-order mark Excel misreads accents. Quoting every cell keeps a locale that
    # splits at semicolons from finding a formula after one.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        [_cell(value) for value in row] for row in rows
    )
    text.detach()


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    text = "" if value is None else spelled_out(uncoloured(str(value)))
    text = text if len(text) <= _MOST_IN_A_CELL else text[:_MOST_IN_A_CELL] + "…"
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith("\t")
    return f"'{text}" if is_formula else text
