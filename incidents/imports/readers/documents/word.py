"""Word documents, whether their headings are styled or merely bold."""

import io
import re
from collections.abc import Iterable, Iterator

import docx
from docx.table import Table
from docx.text.hyperlink import Hyperlink
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from incidents.imports.readers.documents.blocks import BOLD, CELL_BREAK, UNBOLD, Block, Document
from incidents.imports.readers.text import tidy

# Tracked insertions, content controls and links all wrap runs that a reader sees.
_VISIBLE_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"


def read_word(data: bytes) -> Document:
    document = docx.Document(io.BytesIO(data))
    for control in document.element.body.xpath(".//w:sdt[w:sdtContent/w:p or w:sdtContent/w:tbl]"):
        for content in control.findall("{*}sdtContent/*"):
            control.addprevious(content)
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    blocks = [block for block in _blocks(document.iter_inner_content(), styles) if block.text]
    return Document(blocks)


def _blocks(parts: Iterable[Paragraph | Table], styles: dict[str, str]) -> Iterator[Block]:
    for part in parts:
        if isinstance(part, Paragraph):
            yield _paragraph(part, styles)
            continue
        for row in part.rows:
            # A merged cell is listed once for each column that it spans.
            distinct = {cell._tc: cell for cell in row.cells}.values()
            cells = [list(_blocks(cell.iter_inner_content(), styles)) for cell in distinct]
            if len(cells) == 1:
                yield from cells[0]
                continue
            text = CELL_BREAK.join(" ".join(block.marked for block in cell) for cell in cells)
            links = tuple(link for cell in cells for block in cell for link in block.links)
            yield Block("row", text.strip("| "), links=links)


def _paragraph(paragraph: Paragraph, styles: dict[str, str]) -> Block:
    runs = [Run(element, paragraph) for element in paragraph._p.xpath(_VISIBLE_RUNS)]
    pieces = (f"{BOLD}{tidy(run.text)}{UNBOLD}" if run.bold else tidy(run.text) for run in runs)
    text = "".join(pieces).replace(UNBOLD + BOLD, "").strip()
    style = styles.get(paragraph._p.style or "", "")
    links = tuple(link.url for link in paragraph.hyperlinks if _is_web(link))
    if heading := re.fullmatch(r"title|heading (\d)", style):
        return Block("heading", text, int(heading[1] or 0), links)
    depth = paragraph._p.xpath("w:pPr/w:numPr/w:ilvl/@w:val")
    if depth or style.startswith(("list bullet", "list number")):
        return Block("item", text, min(int(depth[0]), 8) + 1 if depth else 1, links)
    italic = all(run.italic for run in runs if run.text.strip())
    return Block("paragraph", text, 0, links, italic)


def _is_web(link: Hyperlink) -> bool:
    return link.url.startswith(("http://", "https://"))
