"""Turns a Slack message, with its markup, blocks and attachments, into plain words."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

Json = dict[str, Any]

_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
_ANGLED = re.compile(r"<([@#!][^<>|]+|[a-zA-Z][\w+.-]{1,20}:[^<>|\s]+)(?:\|([^<>]*))?>")
_BOLD = re.compile(r"(?<![\w*/.-])\*([\w\[][^*\n]{0,300}(?<![\s/_-]))\*(?![\w*/])")
_EMOJI = re.compile(r"(?<!\S)(?::[a-z+][a-z0-9_+-]{0,40}:)+(?!\S) ?")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ESCAPES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))
_PARTS = ("text", "fields", "elements")
# What Slack puts in place of the text of a message that has only blocks.
_NO_HEADLINE = "This content can't be displayed."
_OUR_LINK = re.compile(r"\*<[^|>]+/p/[\w-]+/(?:alerts|incidents|audit)/")


class App(Protocol):
    """Precedent's own bot in a workspace."""

    @property
    def bot_id(self) -> str: ...
    @property
    def bot_user_id(self) -> str: ...


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def is_own(app: App, message: Json) -> bool:
    """Also a briefing that came through an incoming webhook, which is a bot of another id."""
    if message.get("bot_id") == app.bot_id or message.get("user") == app.bot_user_id:
        return True
    return bool(message.get("bot_id")) and _opens_with_our_link(message)


def _opens_with_our_link(message: Json) -> bool:
    return bool(_OUR_LINK.match(str(message.get("text", ""))))


@dataclass(frozen=True)
class Reader:
    app: App
    # Without it, mentions and the addresses behind links are left out, as suits a search.
    name_of: Callable[[str], str] | None = None

    def message(self, message: Json) -> str:
        """A person's text says all that their blocks do. A bot's is often only a headline."""
        text = self.words(message.get("text") or "").removeprefix(_NO_HEADLINE)
        is_laid_out = message.get("bot_id") or not text
        laid_out = list(self._blocks(message.get("blocks"))) if is_laid_out else []
        parts = laid_out if text in "\n".join(laid_out) else [text, *laid_out]
        for attachment in message.get("attachments") or []:
            parts += self._attachment(attachment)
        for file in message.get("files") or []:
            name = file.get("title") or file.get("name") or "a file"
            parts += [storable(f"(attached: {name})\n{file.get('preview') or ''}".strip())]
        return "\n".join(dict.fromkeys(filter(None, parts)))

    def words(self, marked_up: str) -> str:
        pieces = _CODE.split(storable(marked_up))
        text = "".join(self._code(p) if n % 2 else self._prose(p) for n, p in enumerate(pieces))
        text = re.sub(r"\n{3,}", "\n\n", text).strip()
        # A message that is only an emoji says something all the same.
        if not text and _EMOJI.search(marked_up) and self.name_of:
            text = self._links(storable(marked_up)).strip()
        for escaped, character in _ESCAPES:
            text = text.replace(escaped, character)
        return text

    def _code(self, piece: str) -> str:
        if not piece.startswith("```"):
            return self._links(piece)
        inside = self._links(piece[3:-3]).strip("\n")
        return f"\n```\n{inside}\n```\n"

    def _prose(self, piece: str) -> str:
        return _BOLD.sub(r"\1", _EMOJI.sub("", self._links(piece)))

    def _links(self, piece: str) -> str:
        return _ANGLED.sub(lambda found: self._angled(found[1], found[2] or ""), piece)

    def _angled(self, target: str, label: str) -> str:
        if target.startswith("@"):
            is_named = self.name_of and target[1:] != self.app.bot_user_id
            return f"@{label or self.name_of(target[1:])}" if self.name_of and is_named else ""
        if target.startswith("#"):
            return f"#{label or 'channel'}"
        if target.startswith("!date"):
            return label
        if target.startswith("!"):
            return "@" + (label or target[1:].partition("^")[0]).lstrip("@") if self.name_of else ""
        # Slack makes a link of whatever looks like a host or an e-mail address.
        if label and (not self.name_of or target.endswith((f":{label}", f"//{label}"))):
            return label
        return f"{label} ({target})" if label and label != target else target

    def _blocks(self, node: object) -> Iterator[str]:
        if isinstance(node, list):
            for each in node:
                yield from self._blocks(each)
        elif not isinstance(node, dict) or node.get("type") in ("actions", "button", "image"):
            return
        elif node.get("type") in ("mrkdwn", "plain_text", "markdown"):
            yield self.words(node.get("text") or "")
        elif node.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
            yield storable("".join(map(self._rich, node.get("elements") or []))).strip()
        else:
            yield from self._blocks([node.get(name) for name in _PARTS])

    def _rich(self, element: Json) -> str:
        if element.get("type") == "user":
            return self._angled(f"@{element.get('user_id')}", "")
        if element.get("type") == "link":
            return self._angled(element.get("url") or "", element.get("text") or "")
        return str(element.get("text") or "")

    def _attachment(self, attachment: Json) -> list[str]:
        """Not the preview of a web page, nor one of our own messages that someone forwarded."""
        is_message = attachment.get("is_msg_unfurl") or attachment.get("is_share")
        author = {attachment.get("author_id"), attachment.get("bot_id")}
        is_ours = author & {self.app.bot_id, self.app.bot_user_id} or _opens_with_our_link(
            attachment
        )
        if is_ours or (attachment.get("from_url") and not is_message):
            return []
        said = [attachment.get(name) or "" for name in ("pretext", "title", "text")]
        for each in attachment.get("fields") or []:
            said.append(": ".join(str(each[n]) for n in ("title", "value") if each.get(n)))
        parts = [*map(self.words, said), *self._blocks(attachment.get("blocks"))]
        return parts if any(parts) else [self.words(attachment.get("fallback") or "")]
