"""reStructuredText, through docutils, with no access to other files."""

import re

from docutils.core import publish_parts

from incidents.imports.readers.documents.blocks import Document
from incidents.imports.readers.documents.html import html_blocks
from incidents.imports.readers.documents.plain import read_plain

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "embed_stylesheet": False,
    "stylesheet_path": [],
    "traceback": True,
}
_KNOWN = "code|code-block|note|warning|image|figure|contents|list-table|csv-table|table|include|raw"


def read_rst(text: str) -> Document:
    # docutils drops the body of a directive that it does not know, and Sphinx adds many.
    source = re.sub(rf"(?m)^( *)\.\. (?!(?:{_KNOWN})::)[\w:-]+::.*", r"\1.. container::", text)
    source = re.sub(r":[a-z][\w:-]{0,30}:`([^`]{1,200})`", r"``\1``", source)
    # An underline that is too short is an error to docutils, and a heading to everyone else.
    source = re.sub(r"(?m)(?<=\n\n)(\w.{0,200})\n([=~^-])\2{2,}$", _underline, "\n\n" + source)
    try:
        body = publish_parts(source, writer="html5", settings_overrides=_SETTINGS)["body"]
    except (AssertionError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return read_plain(text)
    return Document(html_blocks(body))


def _underline(found: re.Match[str]) -> str:
    return f"{found[1]}\n{found[2] * (2 * len(found[1]) + 3)}"
