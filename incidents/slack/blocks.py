"""Block Kit, within Slack's limits.

Text goes as rich text, which Slack takes literally. So stored text can mention nobody and disguise
no link, and a command with `*`, `_` or `@` in it is copied as it was written.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from pydantic import BaseModel

from incidents.notifications.channels import inert
from incidents.notifications.messages import Message, Section
from precedent_client.sentences import cut, shorten

Block = dict[str, Any]

MOST_TEXT = 3000
_MOST_BLOCKS = 50
# Slack also refuses a message for its total size, and does not say at what size.
_MOST_CHARACTERS = 12_000
_LABEL = re.compile(r"[A-Z][\w -]{1,24}(?: \([^()\n]{1,80}\))?: ")
_CODE_OR_ADDRESS = re.compile(r"`([^`\n]+)`|(https?://[^\s<>`]*[^\s<>`.,;:!?)\]'\"])")


class Post(BaseModel):
    # What a notification shows.
    text: str
    blocks: list[Block]


def post_of(text: str, blocks: Sequence[Block], last: Sequence[Block] = ()) -> Post:
    """What does not fit is left off the end, before the `last` blocks."""
    more = [context("There is more on the page that the heading leads to.")]
    room = _MOST_CHARACTERS - sum(map(_size, (*more, *last)))
    sizes = accumulate(map(_size, blocks[: _MOST_BLOCKS - len(last) - 1]))
    kept = blocks[: max(1, sum(size <= room for size in sizes))]
    more = more if len(kept) < len(blocks) else []
    return Post(text=inert(shorten(text, 300)), blocks=[*kept, *more, *last])


def _size(block: Block) -> int:
    return len(json.dumps(block, ensure_ascii=False))


def remark(text: str, *last: Block) -> Post:
    return post_of(text, paragraphs([text]), last)


def notice(message: Message, *last: Block) -> Post:
    blocks = [block for part in (message.lead, *message.more) for block in section(part)]
    return post_of(message.lead.heading, blocks, last)


def section(part: Section) -> list[Block]:
    heading = {"type": "link", "url": part.url, "text": part.heading, "style": {"bold": True}}
    blocks = paragraphs(part.lines, heading)
    for text, is_code in part.passages:
        blocks += [_rich("preformatted", [_text(text)])] if is_code else paragraphs([text])
    return blocks


def _rich(kind: str, elements: list[Block]) -> Block:
    return {"type": "rich_text", "elements": [{"type": f"rich_text_{kind}", "elements": elements}]}


def paragraphs(lines: Sequence[str], heading: Block | None = None) -> list[Block]:
    """As many lines to a block as fit."""
    groups = [[heading] if heading else []]
    room = MOST_TEXT - len(heading["text"] if heading else "")
    for line in (piece for whole in lines for piece in cut(whole, MOST_TEXT - 1)):
        if len(line) >= room:
            groups.append([])
            room = MOST_TEXT
        groups[-1] += [*([_text("\n")] if groups[-1] else []), *_elements(line)]
        room -= len(line) + 1
    return [_rich("section", group) for group in groups if group]


def _elements(line: str) -> Iterator[Block]:
    start = 0
    if label := _LABEL.match(line):
        yield _text(label[0], bold=True)
        start = label.end()
    for found in _CODE_OR_ADDRESS.finditer(line, start):
        if found.start() > start:
            yield _text(line[start : found.start()])
        # A link without a text shows its address.
        yield _text(found[1], code=True) if found[1] else {"type": "link", "url": found[2]}
        start = found.end()
    if start < len(line):
        yield _text(line[start:])


def _text(text: str, **style: bool) -> Block:
    return {"type": "text", "text": text, **({"style": style} if style else {})}


def plain(text: str) -> Block:
    return {"type": "plain_text", "text": text, "emoji": False}


def context(text: str) -> Block:
    return {"type": "context", "elements": [plain(shorten(text, MOST_TEXT))]}


def button(text: str, action_id: str, **fields: str) -> Block:
    return {"type": "button", "text": plain(text), "action_id": action_id, **fields}


def actions(*buttons: Block) -> Block:
    return {"type": "actions", "elements": list(buttons)}
