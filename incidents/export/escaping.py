"""Makes stored text harmless in a Markdown viewer and on a terminal, in a way that import undoes.

Code is left as it is typed, but for its control characters. Elsewhere, a character that would
begin HTML, a picture or a link to a script is written as a character reference. No Django here.
"""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token

from foundation.controls import CONTROL, CONTROLS, spell

# In the front matter of a file in which anything was escaped.
_ESCAPED = "escaped: true"
_IS_ESCAPED = re.compile(rf"\s*---[ \t]*\n(?:\w+: .*\n)*{_ESCAPED}[ \t]*\n")

_SPELLED, _REFERENCE = r"⟨U\+([0-9A-F]{4})⟩", r"&#(33|38|40|58|60|96);"
_OURS = re.compile(f"{_SPELLED}|{_REFERENCE}")

# The web, mail, or a place beside the file.
_SAFE_ADDRESS = r"(?i:https?:|mailto:)|[\w.%-]*[/#?)]|[\w.%-]+(?:\s|$)"
_IS_SAFE_ADDRESS = re.compile(f"{_SAFE_ADDRESS}|$")
# The last character of each match is the one to escape.
_RISKS = [
    re.compile(r"<(?!https?://[^\s<>`]*>)(?=[A-Za-z/!?]|[^\s<>@]{1,64}@)"),
    re.compile(r"!(?=\[)"),
    re.compile(rf"\]\((?!{_SAFE_ADDRESS})"),
    re.compile(rf"^[\s>*+\d.)-]*\[[^\]]*\]:(?!\s*(?:{_SAFE_ADDRESS}))"),
    re.compile(r"^[\s>*+\d.)-]*\[\^[^\]]*\]:"),  # Below a footnote, indented code is none.
    re.compile(r"&(?=#\w+;)"),  # It may stand for a control character.
]
_ANY_RISK = re.compile(r"<|!(?=\[)|(?<=\])[(:]|&(?=#)")
# An escape; an address, which GitHub's dialect lets run over a backtick; a code span; a stray.
_PIECE = re.compile(
    r"(?P<escape>\\.)|(?:://|www\.)\S*"
    r"|(?P<span>(?<!`)(?P<ticks>`+)(?!`).{1,4000}?(?<!`)(?P=ticks)(?!`))|`+"
)
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s>|:-]+")
_EMPTY_ITEM_ABOVE_SPACES = re.compile(r"(?m)^[ \t>*+\d.)-]*[*+.)-][ \t]*\n[ \t>]*[ \t]$")

_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])


class _Viewer(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return True


_VIEWERS = [_Viewer("commonmark"), _Viewer("commonmark").enable("table")]


def markdown_file(opening: list[str], properties: Mapping[str, object], body: str) -> str:
    """Front matter of our own lines and of properties that are JSON, and then the body."""
    lines = [f"{name}: {_quoted(value)}" for name, value in properties.items() if value]
    body = body.replace("\r\n", "\n")
    harmless = _harmless(body)
    mark = [_ESCAPED] if harmless != body else []
    return "\n".join(["---", *opening, *lines, *mark, "---", harmless, ""])


def unescaped(text: str) -> str:
    """A file of `markdown_file` with its body as it was stored; any other file as it is."""

    def original(found: re.Match[str]) -> str:
        character = chr(int(found[1], 16) if found[1] else int(found[2]))
        is_ours = found[2] or character == "⟨" or CONTROL.match(character)
        return character if is_ours else found[0]

    return _OURS.sub(original, text) if _IS_ESCAPED.match(text) else text


def _quoted(value: object) -> str:
    """A viewer that knows no front matter shows it as Markdown."""
    unsafe = f"[{CONTROLS}⟨]|{_ANY_RISK.pattern}"
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _harmless(text: str) -> str:
    text = re.sub(f"[{CONTROLS}]|(?={_SPELLED})⟨", spell, text)
    lines, code = text.split("\n"), set[int]()
    for token in (blocks := _BLOCKS.parse(text)):
        if token.type in ("fence", "code_block") and token.map:
            code.update(range(*token.map))
    written: list[str] = []
    for is_prose, run in groupby(enumerate(lines), lambda n: n[0] not in code and bool(n[1])):
        some = [line for _, line in run]
        written += _prose(some) if is_prose else (_referenced(line, set()) for line in some)
    if not _is_disputed(text, blocks) and _is_inert(harmless := "\n".join(written)):
        return harmless
    # Viewers disagree on what is code here, so none of it is spared.
    return _referenced(text, {found.start() for found in _ANY_RISK.finditer(text)})


def _prose(paragraph: list[str]) -> Iterator[str]:
    risks = [{m.end() - 1 for risk in _RISKS for m in risk.finditer(line)} for line in paragraph]
    if not any(risks):
        yield from paragraph
        return
    is_table = any(map(_TABLE_RULE.fullmatch, paragraph))
    for line, places in zip(paragraph, risks, strict=True):
        # Backticks that are no plain span go too, or a viewer might pair them in another way.
        places = places | {found.start() for found in re.finditer("`", line)}
        for piece in _PIECE.finditer(line):
            is_split = is_table and re.search(r"(?<!\\)\|", piece[0])
            if piece["escape"] or (piece["span"] and not is_split):
                places.difference_update(range(*piece.span()))
        yield _referenced(line, places)


def _referenced(text: str, places: set[int]) -> str:
    """What looks like a reference of ours is escaped even in code, or import would change it."""
    places = places | {found.start() for found in re.finditer(_REFERENCE, text)}
    if not places:
        return text
    return "".join(f"&#{ord(each)};" if n in places else each for n, each in enumerate(text))


def _is_disputed(text: str, blocks: list[Token]) -> bool:
    """The two layouts in which cmark goes on with a list item that markdown-it has ended."""
    ends = {each.map[1] for each in blocks if each.type == "paragraph_open" and each.map}
    starts = {each.map[0] for each in blocks if each.type == "code_block" and each.map}
    return bool(ends & starts or _EMPTY_ITEM_ABOVE_SPACES.search(text))


def _is_inert(text: str) -> bool:
    if not _ANY_RISK.search(text):
        return True
    for viewer in _VIEWERS:
        for block in viewer.parse(text):
            for token in (block, *(block.children or ())):
                if (
                    token.type in ("html_block", "html_inline", "image")
                    or _ANY_RISK.search(token.info)
                    or not _IS_SAFE_ADDRESS.match(str(token.attrs.get("href", "")))
                    or CONTROL.search(token.content + str(token.attrs.get("title", "")))
                ):
                    return False
    return True
