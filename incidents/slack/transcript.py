"""A thread fetched from Slack, and what the reader finds in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from incidents.extract.slack_markup import Reader
from incidents.extract.slack_thread import Said, readable_parts, said_in
from incidents.extract.text import Extract, read_write_up
from incidents.record.reader import model_at_hand
from incidents.slack.client import Slack
from incidents.slack.queries import Place
from memory.models import Kind
from memory.text.labels import TypedText
from memory.text.vocabulary import kind_of_label

# Each takes about two seconds.
_MOST_PARTS = 4


@dataclass(frozen=True)
class Transcript:
    place: Place
    messages: list[Said]

    @property
    def redacted(self) -> list[str]:
        return [kind for said in self.messages for kind in said.redacted]

    @property
    def last_ts(self) -> str:
        return max((said.changed_ts for said in self.messages), default=self.place.ts)

    def since(self, ts: str) -> list[Said]:
        return [said for said in self.messages if said.changed_ts > ts]


def fetch_transcript(slack: Slack, place: Place) -> Transcript:
    reader = Reader(slack.app, slack.name_of)
    found = (said_in(reader, message) for message in slack.thread(place.channel, place.ts))
    return Transcript(place, [said for said in found if said])


def read_transcript(messages: Sequence[Said], symptoms: Sequence[str]) -> Extract:
    """`symptoms` are on record already. Of several picks of one part, the latest is taken."""
    model, stated = model_at_hand(), [TypedText(Kind.SYMPTOM, text) for text in symptoms]
    title, found = "", list[TypedText]()
    for text in islice(readable_parts(messages), _MOST_PARTS):
        read = read_write_up(model, text, titled=False, stated=stated)
        settled = {entry.kind for entry in found} - {Kind.RULED_OUT}
        found = [*(e for e in read.entries if e.kind not in settled and e not in found), *found]
        title = title or read.title
    return Extract(title, list(map(_without_label, found)))


def _without_label(entry: TypedText) -> TypedText:
    """In a chat the reader takes "Fix:" for part of what was said, and the form has its own."""
    label, _, rest = entry.text.partition(": ")
    return replace(entry, text=rest) if rest and kind_of_label(label) == entry.kind else entry
