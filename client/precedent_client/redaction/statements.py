"""Names and values that SQL keeps apart: a list of columns, and then the rows."""

from collections.abc import Iterator

from .names import secrecy_of
from .rules import Span, compiled
from .values import is_secret

_INSERT = r"(?i)\((?P<columns>[\w\s,\"`]{1,1000})\)\s{0,4}VALUES(?=\s{0,4}\()"
_ROW = r"[\s,]{0,8}\((?P<values>(?>(?:'[^'\n]{0,2000}'|\([^()]{0,80}\)|[^'()]){1,2000}))\)"
_VALUE = r"(?:^|,)\s*(?:N?'(?P<text>(?:[^']|'')*)'|(?:\([^()]*\)|[^,])*)"
_UPDATE = (
    r"(?i)\bSET value ?= ?'(?P<text>[^'\n]{1,512})'\sWHERE \S{1,20} ?= ?'(?P<name>[^']{1,80})'"
)


def find_in_statements(text: str, lowered: str) -> Iterator[Span]:
    if "insert into" in lowered:
        for insert in compiled(_INSERT).finditer(text):
            columns = [secrecy_of(name.strip()[:80]) for name in insert["columns"].split(",")]
            position = insert.end()
            while any(columns) and (row := compiled(_ROW).match(text, position)):
                position, offset = row.end(), row.start("values")
                values = compiled(_VALUE).finditer(row["values"])
                for secrecy, value in zip(columns, values, strict=False):
                    if secrecy and value["text"] and is_secret(value["text"], secrecy):
                        start, end = value.span("text")
                        yield Span(offset + start, offset + end, secrecy.kind)
    if "set value" in lowered:
        for update in compiled(_UPDATE).finditer(text):
            secrecy = secrecy_of(update["name"])
            if secrecy and is_secret(update["text"], secrecy):
                yield Span(*update.span("text"), secrecy.kind)
