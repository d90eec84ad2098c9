"""PDFs that hold text. Type size tells the headings, and the gaps tell the paragraphs."""

import io
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

from pypdf import PageObject, PdfReader

from incidents.imports.readers.documents.blocks import Block, Document
from incidents.imports.readers.documents.plain import read_plain
from incidents.imports.readers.limits import Limits, Unreadable, check_size
from incidents.imports.readers.text import tidy

_PAGE_NUMBER = re.compile(r"(?:page )?\d{1,3}(?: ?(?:/|of) ?\d{1,3})?", re.IGNORECASE)


@dataclass
class _Line:
    text: str = ""
    size: float = 0
    height: float = 0


def read_pdf(data: bytes, limits: Limits) -> Document:
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("The PDF needs a password. Save a copy without one and import that.")
    lines: list[_Line] = []
    length = 0
    for page in reader.pages:
        found = _lines(page)
        length += sum(len(line.text) for line in found)
        check_size(length, limits.document_bytes, "The text of the PDF")
        lines += found
    if not lines:
        raise Unreadable("The PDF has no text, only images. Run it through OCR first.")
    return Document(_blocks(lines))


def _lines(page: PageObject) -> list[_Line]:
    lines = [_Line()]

    def visit(text: str, canvas: Any, matrix: Any, _font: Any, size: float) -> None:
        for index, piece in enumerate(text.split("\n")):
            if index:
                lines.append(_Line())
            line = lines[-1]
            if piece.strip() and not line.text.strip():
                scale = math.hypot(matrix[2], matrix[3]) * math.hypot(canvas[2], canvas[3])
                line.size = round(size * scale, 1)
                line.height = matrix[4] * canvas[1] + matrix[5] * canvas[3] + canvas[5]
            line.text += piece

    page.extract_text(visitor_text=visit)
    for line in lines:
        # NFKC takes ligatures apart, so that "ﬁx" can be searched for.
        line.text = " ".join(unicodedata.normalize("NFKC", tidy(line.text)).split())
    lines = [line for line in lines if line.text]
    return lines[:-1] if lines and _PAGE_NUMBER.fullmatch(lines[-1].text) else lines


def _blocks(lines: list[_Line]) -> list[Block]:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    ranks = sorted((size for size in sizes if size > body * 1.12), reverse=True)
    blocks: list[Block] = []
    text: list[str] = []
    for previous, line in zip([_Line(), *lines], lines, strict=False):
        gap = abs(previous.height - line.height)
        if line.size not in ranks:
            text += ["", line.text] if gap > line.size * 1.75 else [line.text]
            continue
        blocks += read_plain("\n".join(text)).blocks
        text = []
        wrapped = blocks and previous.size == line.size and gap < line.size * 1.5
        words = f"{blocks.pop().marked} {line.text}" if wrapped else line.text
        blocks.append(Block("heading", words, min(ranks.index(line.size) + 1, 6)))
    return blocks + read_plain("\n".join(text)).blocks
