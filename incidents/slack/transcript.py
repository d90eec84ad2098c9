"""A thread as text that the chat reader knows, and what the reader finds in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from incidents.extract.inference import MOST_READ_AT_ONCE, is_too_long
from incidents.extract.text import Extract, read_write_up
from incidents.record.reader import model_at_hand
from incidents.slack.client import Json, Slack
from incidents.slack.markup import Reader, is_own, storable
from incidents.slack.queries import Place
from memory.models import Kind
from memory.text.labels import TypedText
from memory.text.vocabulary import kind_of_label
from precedent_client.redaction import redact

_NOT_SAID = ("channel_join", "channel_leave", "tombstone")
_CALL = re.compile(r"^@(?:here|channel|everyone)\b[ ,:]+(?=\S)")
# For reading only: the rest of a long message is mostly a log, and is still stored.
_MOST_OF_ONE = 2500
# Each takes about two seconds.
_MOST_PARTS = 4


@dataclass(frozen=True)
class Said:
    speaker: str
    ts: str
    # Its own time, or that of its last edit.
    changed_ts: str
    text: str


@dataclass(frozen=True)
class Transcript:
    place: Place
    # Redacted, and without the app's own: those quote the fixes of other incidents.
    messages: list[Said]
    redacted: list[str]

    @property
    def last_ts(self) -> str:
        return max((said.changed_ts for said in self.messages), default=self.place.ts)

    def since(self, ts: str) -> list[Said]:
        return [said for said in self.messages if said.changed_ts > ts]


def moment_of(ts: str) -> datetime:
    return datetime.fromtimestamp(int(float(ts)), UTC)


def as_text(messages: Sequence[Said]) -> str:
    """Laid out as Slack shows it, with each speaker above their message."""
    return "\n\n".join(
        f"{said.speaker} — {moment_of(said.ts):%Y-%m-%d %H:%M} UTC\n{said.text}"
        for said in messages
    )


def fetch_transcript(slack: Slack, place: Place) -> Transcript:
    reader, messages, kinds = Reader(slack.app, slack.name_of), [], list[str]()
    for message in slack.thread(place.channel, place.ts):
        if is_own(slack.app, message) or message.get("subtype") in _NOT_SAID:
            continue
        if words := reader.message(message):
            clean, ts = redact(words), message["ts"]
            changed = (message.get("edited") or {}).get("ts") or ts
            messages.append(Said(_speaker(slack, message), ts, changed, clean.text))
            kinds += clean.kinds
    return Transcript(place, messages, list(dict.fromkeys(kinds)))


def _speaker(slack: Slack, message: Json) -> str:
    """In the shape in which the chat reader knows a name: up to three plain words."""
    bot = message.get("username") or (message.get("bot_profile") or {}).get("name")
    name = bot or (slack.name_of(message["user"]) if message.get("user") else "")
    words = re.findall(r"[^\W\d][\w.'’-]{0,19}", re.split("[(|]", redact(storable(name)).text)[0])
    return " ".join(words[:3]) or "someone"


def read_transcript(messages: Sequence[Said], symptoms: Sequence[str]) -> Extract:
    """`symptoms` are on record already. Of several picks of one part, the latest is taken."""
    model, stated = model_at_hand(), [TypedText(Kind.SYMPTOM, text) for text in symptoms]
    title, found = "", list[TypedText]()
    to_read = [replace(m, text=_CALL.sub("", m.text[:_MOST_OF_ONE])) for m in messages]
    for part in _parts(to_read):
        # One message is no chat, and its speaker would be taken for its title.
        text = as_text(part) if len(part) > 1 else part[0].text
        read = read_write_up(model, text, titled=False, stated=stated)
        settled = {entry.kind for entry in found} - {Kind.RULED_OUT}
        found = [*(e for e in read.entries if e.kind not in settled and e not in found), *found]
        title = title or read.title
    return Extract(title, list(map(_without_label, found)))


def _without_label(entry: TypedText) -> TypedText:
    """In a chat the reader takes "Fix:" for part of what was said, and the form has its own."""
    label, _, rest = entry.text.partition(": ")
    return replace(entry, text=rest) if rest and kind_of_label(label) == entry.kind else entry


def _parts(messages: list[Said]) -> Iterator[list[Said]]:
    """From the end backwards, each as long as is read at once, and each with the opening."""
    opening, rest = messages[:2], messages[2:]
    for _ in range(_MOST_PARTS if messages else 0):
        count = min(len(rest), MOST_READ_AT_ONCE // 40)
        while count > 1 and is_too_long(as_text([*opening, *rest[-count:]])):
            count = count * 4 // 5
        yield [*opening, *rest[len(rest) - count :]]
        if not (rest := rest[: len(rest) - count]):
            return
