"""A Slack thread, live or from an export, as text that the chat reader knows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from incidents.extract.action_item import ActionItem
from incidents.extract.action_lists import read_actions
from incidents.extract.length import MOST_READ_AT_ONCE, is_too_long
from incidents.extract.slack_markup import Json, Reader, is_own, storable
from memory.text.vocabulary import kind_of_heading
from precedent_client.redaction import redact

# The other subtypes are joins, changes of topic, records of edits and the like.
_SAID = (None, "bot_message", "thread_broadcast", "reply_broadcast", "file_share", "me_message")
_CALL = re.compile(r"^@(?:here|channel|everyone)\b[ ,:]+(?=\S)")
_HEADED_LIST = re.compile(r"(?m)^([^\n:]{4,30}):? *\n((?: *(?:[-*•◦]|\d{1,2}[.)]) .+\n?)+)")
_STRUCK = re.compile(r"(?<!\S)~([^\s~\d][^~\n]*)~(?!\S)")
# For reading only: the rest of a long message is mostly a log, and is still stored.
_MOST_OF_ONE = 2500


@dataclass(frozen=True)
class Said:
    speaker: str
    ts: str
    # Its own time, or that of its last edit.
    changed_ts: str
    # Redacted.
    text: str
    redacted: tuple[str, ...]
    is_bot: bool


def conversation_id_of(channel: str, ts: str) -> str:
    return f"slack-{channel}-{ts}"


def moment_of(ts: str) -> datetime:
    return datetime.fromtimestamp(int(float(ts)), UTC)


def said_in(reader: Reader, message: Json) -> Said | None:
    """Not our own messages: those quote the fixes of other incidents."""
    if is_own(reader.app, message) or message.get("subtype") not in _SAID:
        return None
    clean, ts = redact(reader.message(message)), message["ts"]
    changed = (message.get("edited") or {}).get("ts") or ts
    is_bot = bool(message.get("bot_id") or not message.get("user"))
    said = Said(_speaker(reader, message), ts, changed, clean.text, tuple(clean.kinds), is_bot)
    return said if said.text else None


def _speaker(reader: Reader, message: Json) -> str:
    """In the shape in which the chat reader knows a name: up to three plain words."""
    bot = message.get("username") or (message.get("bot_profile") or {}).get("name")
    user = message.get("user")
    name = bot or (reader.name_of(user) if user and reader.name_of else "")
    words = re.findall(r"[^\W\d][\w.'’-]{0,19}", re.split("[(|]", redact(storable(name)).text)[0])
    return " ".join(words[:3]) or "someone"


def as_text(messages: Sequence[Said]) -> str:
    """Laid out as Slack shows it, with each speaker above their message."""
    return "\n\n".join(
        f"{said.speaker} — {moment_of(said.ts):%Y-%m-%d %H:%M} UTC\n{said.text}"
        for said in messages
    )


def readable_parts(messages: Sequence[Said]) -> Iterator[str]:
    """From the end backwards, each as long as is read at once, and each with the opening."""
    to_read = [replace(m, text=_CALL.sub("", m.text[:_MOST_OF_ONE])) for m in messages]
    opening, rest = to_read[:2], to_read[2:]
    while opening:
        count = min(len(rest), MOST_READ_AT_ONCE // 40)
        while count > 1 and is_too_long(as_text([*opening, *rest[-count:]])):
            count = count * 4 // 5
        # One message is no chat, and its speaker would be taken for its title.
        yield as_text([*opening, *rest[len(rest) - count :]]) if opening[1:] else opening[0].text
        if not (rest := rest[: len(rest) - count]):
            return


def action_items_in(messages: Sequence[Said]) -> list[str]:
    """Of the last list headed "Follow-ups" or the like. Earlier ones were plans of the moment."""
    lists = [
        found[2]
        for said in messages
        for found in _HEADED_LIST.finditer(said.text[:_MOST_OF_ONE])
        if kind_of_heading(found[1]) == "next_step"
    ]
    items = read_actions(_STRUCK.sub(r"~~\1~~", lists[-1])).items if lists else []
    return [_with_full_name(item, messages).as_line() for item in items]


def _with_full_name(item: ActionItem, messages: Sequence[Said]) -> ActionItem:
    """A mention is a person's whole name here, of which the item's reader takes one word."""
    for name in {said.speaker for said in messages}:
        if item.text.startswith(f"@{name} "):
            return replace(item, owner=name, text=item.text.removeprefix(f"@{name} "))
    return item
