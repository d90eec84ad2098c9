"""A runbook's Markdown as HTML. Raw HTML in it stays text, and nothing is fetched."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

_LINKED = ("http://", "https://", "mailto:")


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
