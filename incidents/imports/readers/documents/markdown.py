"""Markdown with YAML or TOML front matter, as static site generators keep it."""

import re
import tomllib
from collections.abc import Mapping

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from incidents.imports.readers.documents.blocks import Document
from incidents.imports.readers.documents.html import html_blocks
from incidents.imports.readers.limits import OverLimit
from incidents.imports.readers.text import tidy

_MOST_LEVELS = 64
_MOST_FRONT_MATTER = 20_000
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_TAGS = (
    "a|b|i|u|p|em|br|hr|h[1-6]|ul|ol|li|dl|dt|dd|div|span|img|pre|code|kbd|sub|sup|del|font|center"
    "|strong|table|thead|tbody|tr|td|th|details|summary|figure|figcaption|blockquote|video|source"
)
# `kubectl logs <pod>` outside backticks is a placeholder, and must not vanish as a tag.
_NOT_A_TAG = re.compile(rf"<(?!!--|/?(?:{_TAGS})(?:\s*/?>|\s+[\w-]+=))", re.IGNORECASE)
_MDX_IMPORTS = re.compile(r"\A(?>\s*import [^\n]{1,200} from ['\"][^\n]+)+")
_PARSER = MarkdownIt("commonmark", {"maxNesting": _MOST_LEVELS + 8})
_PARSER.enable(["table", "strikethrough"])


def read_markdown(text: str) -> Document:
    properties: dict[str, str] = {}
    found = _FRONT_MATTER.match(text[:_MOST_FRONT_MATTER])
    if found and (properties := _front_matter(found[2], toml=found[1] == "+++")):
        text = text[found.end() :]
    body = text
    text = re.sub(r"(?m)^(#{2,6})(?=[A-Z])", r"\1 ", text)
    text = re.sub(r"(?m)^(?:<%[^\n]*%>|:::[^\n]*|\[\^[\w-]+\]: (?=\S+$))", "", text)
    text = _MDX_IMPORTS.sub("", text)
    environment: dict[str, object] = {}
    tokens = _PARSER.parse(text, environment)
    if any(token.level > _MOST_LEVELS for token in tokens):
        raise OverLimit(f"Lists or quotations are nested more than {_MOST_LEVELS} levels deep.")
    _keep_placeholders(tokens)
    markup = _PARSER.renderer.render(tokens, _PARSER.options, environment)
    return Document(html_blocks(markup), properties, body)


def _keep_placeholders(tokens: list[Token]) -> None:
    for token in tokens:
        if token.type in ("html_inline", "html_block") and not token.content.startswith("<!--"):
            token.content = _NOT_A_TAG.sub("&lt;", token.content)
        _keep_placeholders(token.children or [])


def _front_matter(source: str, *, toml: bool) -> dict[str, str]:
    try:
        # BaseLoader keeps every value as written, so `title: 504` and odd dates stay text.
        loaded = tomllib.loads(source) if toml else yaml.load(source, yaml.BaseLoader)
    except (ValueError, yaml.YAMLError, RecursionError):
        loaded = dict(re.findall(r"(?m)^(\w[\w -]*?) *[:=] *[\"']?(.+?)[\"']?$", source))
    if not isinstance(loaded, Mapping):
        return {}
    return {re.sub("[_-]", " ", str(name).lower()): _flat(value) for name, value in loaded.items()}


def _flat(value: object) -> str:
    if isinstance(value, Mapping):
        value = list(value.values())[:1]
    if isinstance(value, list):
        value = ", ".join(str(item) for item in value if not isinstance(item, list | Mapping))
    return tidy(str(value)).strip()
