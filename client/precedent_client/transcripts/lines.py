"""Read JSON from files that may be compressed, torn, huge or saved again by an editor."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from precedent_client.encoding import UNICODE, encoding_of

from .events import Ignored, Record, mapping

MOST_RECORD = 64_000_000  # characters in a line, or in a file that is one JSON document
_ZSTANDARD = b"\x28\xb5\x2f\xfd"


def decode(text: object) -> object:
    """Parsed JSON, or None."""
    try:
        return json.loads(text, strict=False) if isinstance(text, str | bytes) else None
    except (ValueError, RecursionError):
        return None


def read_document(path: Path) -> Record:
    with open_text(path) as file:
        return mapping(decode(file.read(MOST_RECORD)))


def read_records(path: Path, ignored: Ignored) -> Iterator[Record]:
    with open_text(path) as file:
        while line := file.readline(MOST_RECORD):
            if record := mapping(decode(line.lstrip("\ufeff"))):
                yield record
            elif line.strip():
                ignored["unreadable line"] += 1


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Raises OSError for a file that cannot be read or unpacked."""
    import zstandard

    with path.open("rb") as raw:
        source = raw
        if raw.peek(4).startswith(_ZSTANDARD):
            unpacked = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
            source = io.BufferedReader(unpacked)
        try:
            yield io.TextIOWrapper(source, encoding_of(source.peek(), UNICODE), errors="replace")
        except zstandard.ZstdError as error:
            raise OSError(f"damaged Zstandard data ({error})") from error
