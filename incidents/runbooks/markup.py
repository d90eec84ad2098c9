"""A runbook's Markdown, for a page or a message. Raw HTML stays text, and nothing is fetched."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

_LINKED = ("http://", "https://", "mailto:")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()\s]*)\)")
# What is between backticks is matched so that it is kept.
_MARKS = re.compile(r"(`[^`\n]+`)|^#{1,6} |\*\*(\S(?:[^*\n]*\S)?)\*\*", re.MULTILINE)


class Passage(NamedTuple):
    text: str
    is_code: bool = False


def as_passages(text: str) -> list[Passage]:
    """Plain words, and between them each block of code as it is to be typed."""
    lines, passages, done = text.split("\n"), [], 0
    for token in _MARKDOWN.parse(text):
        if token.type in ("fence", "code_block") and token.map:
            # A step may be nothing but its number and a command.
            number = re.match(r"\s*\d+[.)]", lines[token.map[0]]) if token.markup else None
            passages.append(_words([*lines[done : token.map[0]], number[0] if number else ""]))
            passages.append(Passage(token.content.removesuffix("\n"), is_code=True))
            done = token.map[1]
    return [each for each in (*passages, _words(lines[done:])) if each.text.strip()]


def _words(lines: list[str]) -> Passage:
    def link(found: re.Match[str]) -> str:
        return f"{found[1]} ({found[2]})" if found[2].startswith(_LINKED) else found[1]

    text = _LINK.sub(link, "\n".join(filter(str.strip, lines)))
    return Passage(_MARKS.sub(lambda found: found[1] or found[2] or "", text))


def as_html(
    text: str,
    *,
    base: str = "",
    page: str = "",
    anchors: Mapping[int, str] | None = None,
    top_rank: int = 2,
) -> SafeString:
    """Relative links lead from `base`, and those to sections to `page`."""
    tokens = _MARKDOWN.parse(text)
    levels: list[int] = []
    for token in tokens:
        token.attrs.pop("style", None)
        if token.type == "heading_open":
            # Readers that go by headings are lost where a rank is skipped.
            levels = [*(level for level in levels if level < int(token.tag[1])), int(token.tag[1])]
        if token.type.startswith("heading"):
            token.tag = f"h{min(top_rank + len(levels) - 1, 6)}"
        if anchors and token.map and token.nesting == 1 and token.map[0] in anchors:
            token.attrs["id"] = anchors[token.map[0]]
        if token.type == "table_open":
            token.attrs["tabindex"] = 0  # It scrolls.
        _resolve_links(token.children or [], base, page)
    return mark_safe(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _resolve_links(tokens: Sequence[Token], base: str, page: str) -> None:
    for token in tokens:
        if name := {"link_open": "href", "image": "src"}.get(token.type):
            given = str(token.attrs.pop(name))
            if given.startswith("#"):
                token.attrs["href"] = f"{page}#s-{given[1:]}"
            with suppress(ValueError):
                if not given.startswith("#") and (to := urljoin(base, given)).startswith(_LINKED):
                    token.attrs |= {"href": to, "rel": "noreferrer"}


def _code(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    return format_html(
        '<div class="code-block"><pre tabindex="0"><code>{}</code></pre>'
        '<button type="button" class="button quiet small" data-copy>Copy</button></div>',
        tokens[place].content.removesuffix("\n"),
    )


def _picture(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    words, address = f"Picture: {tokens[place].content}", tokens[place].attrs.get("href")
    link = '<a href="{1}" rel="noreferrer">{0}</a>' if address else "{0}"
    return format_html(link, words.removesuffix(": "), address)


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.add_render_rule("fence", _code)
_MARKDOWN.add_render_rule("code_block", _code)
_MARKDOWN.add_render_rule("image", _picture)
