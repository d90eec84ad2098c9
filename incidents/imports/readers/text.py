"""Bytes to text, for files as Windows, macOS and spreadsheets save them."""

import io
import re
import unicodedata
from dataclasses import dataclass

from precedent_client.terminal import uncoloured

_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff\ufffe\uffff]")
_LINE_ENDS = re.compile("\r\n?|[\x0c\x85\u2028\u2029]")


@dataclass(frozen=True)
class TextFile:
    """Kept as bytes, since a large table takes several times the memory as text."""

    data: bytes
    encoding: str

    def open(self) -> io.TextIOWrapper:
        """A stream from its start, line ends untouched."""
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, errors="replace", newline="")


def tidy(text: str) -> str:
    """One spelling for line ends, spaces and accents, and nothing that PostgreSQL refuses."""
    text = _CONTROLS.sub("", _LINE_ENDS.sub("\n", uncoloured(text)))
    return unicodedata.normalize("NFC", text.replace("\xa0", " ").replace("\u202f", " "))
