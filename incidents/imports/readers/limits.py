"""How much a reader accepts, and the two ways in which it says no."""

from dataclasses import dataclass

MB = 1024 * 1024
MOST_COLUMNS = 2000


class Unreadable(Exception):
    """This file cannot be imported. The message tells its owner why; other files go on."""


class OverLimit(Unreadable):
    """The file is larger or more deeply nested than the limits allow."""


@dataclass(frozen=True)
class Limits:
    document_bytes: int = 10 * MB
    archive_bytes: int = 200 * MB
    rows: int = 200_000
    files: int = 10_000
    json_depth: int = 32
    memory_bytes: int = 2048 * MB
    seconds_per_file: int = 120


def check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise OverLimit(f"{what} is {_shown(size)}; the limit is {_shown(most)}.")


def _shown(size: int) -> str:
    return f"{size // MB} MB" if size >= MB and size % MB == 0 else f"{size:,} bytes"
