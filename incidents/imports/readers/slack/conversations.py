"""A channel's messages as conversations. The model then finds which of them tell of a problem."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from incidents.extract.slack_markup import Json, Reader, is_own
from incidents.extract.slack_thread import (
    Said,
    action_items_in,
    as_text,
    conversation_id_of,
    moment_of,
    readable_parts,
    said_in,
)
from incidents.imports.readers.documents.titles import as_title, is_full_sentence
from incidents.imports.readers.records import Reading, Record, RecordEntry, entries_of
from incidents.imports.readers.text import tidy
from precedent_client.phrases import counted
from precedent_client.sentences import shorten, split_sentences

_TS = re.compile(r"\d{9,10}\.\d{1,6}")
# As inc-2025-06-12-labels and incident-482 are. #incidents holds many.
_FOR_ONE_INCIDENT = re.compile(r"(?i)_?(?:inc|incident|sev|outage|war-?room)(?![a-z]).*\d")
_OUR_HEADING = re.compile(r"(?:Firing|Resolved): (.+)")
_ALERT_STATE = re.compile(r"^\[(?:FIRING|RESOLVED)(?::\d+)?\] +(?=\S)")
_MOST_OF_AN_ALERT = 600
# Outside threads, this long a silence ends a conversation.
_SILENCE = 30 * 60
_FEWEST_OUTSIDE_A_THREAD = 3


@dataclass(frozen=True)
class Channel:
    name: str = ""
    id: str = ""
    # Names by user id.
    people: dict[str, str] = field(default_factory=dict)


class _Bot(NamedTuple):
    bot_id: str
    bot_user_id: str


class _Talk(NamedTuple):
    # Slack's own name for it: the time of the message that began it.
    ts: str
    messages: list[Said]


def messages_in(value: Any) -> list[Json] | None:
    """A day of an export, or a reply of Slack's API. None for any other JSON."""
    found = value.get("messages") if isinstance(value, dict) else value
    return found if isinstance(found, list) and found and all(map(_is_message, found)) else None


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict) or not {"user", "bot_id", "subtype", "type"} & value.keys():
        return False
    times = (value.get("ts"), value.get("thread_ts") or value.get("ts"))
    is_timed = all(isinstance(ts, str) and _TS.fullmatch(ts) for ts in times)
    return is_timed and value.get("type", "message") == "message"


def read_channel(messages: list[Json], channel: Channel) -> Reading:
    reader, spoken = _reader(messages, channel), dict[str, Said]()
    threads = defaultdict[str, list[Said]](list)
    for message in sorted(messages, key=lambda message: float(message["ts"])):
        if message["ts"] not in spoken and (said := _said(reader, message)):
            spoken[said.ts] = said
            threads[message.get("thread_ts") or said.ts].append(said)
    if _FOR_ONE_INCIDENT.match(channel.name):
        talks = [_Talk(next(iter(spoken)), list(spoken.values()))] if spoken else []
    else:
        talks = sorted(_talks(threads))
    talks = [talk for talk in talks if not all(said.is_bot for said in talk.messages)]
    left = len(spoken) - sum(len(talk.messages) for talk in talks)
    return Reading(
        "slack",
        records=(_record(talk, channel) for talk in talks),
        remark=f"Left out: {counted(left, 'message')} outside any conversation." if left else "",
        redacted=[kind for talk in talks for said in talk.messages for kind in said.redacted],
    )


def _reader(messages: list[Json], channel: Channel) -> Reader:
    """Without the export's list of people, their own messages name them."""
    people = {m.get("user"): (m.get("user_profile") or {}).get("real_name") for m in messages}
    people = {user: name for user, name in people.items() if name} | channel.people
    ours = (m for m in messages if (m.get("bot_profile") or {}).get("name") == "Precedent")
    own = next(ours, {})
    bot = _Bot(own.get("bot_id") or "none", own.get("user") or "none")
    return Reader(bot, lambda user: people.get(user) or "someone")


def _said(reader: Reader, message: Json) -> Said | None:
    """Of our own briefing only the alert's title is kept, which is all that names the problem."""
    if is_own(reader.app, message):
        heading = _OUR_HEADING.match(Reader(reader.app).words(message.get("text") or ""))
        message = {"ts": message["ts"], "username": "Alert", "text": heading[1] if heading else ""}
    said = said_in(reader, message)
    return said and replace(said, text=tidy(said.text))


def _talks(threads: dict[str, list[Said]]) -> Iterator[_Talk]:
    """Each thread; and outside them, what people said in one go, with the alert just before."""
    runs: list[list[Said]] = []
    for ts, (first, *replies) in threads.items():
        if replies or first.ts != ts:
            yield _Talk(ts, [first, *replies])
        elif not runs or float(first.ts) - float(runs[-1][-1].ts) > _SILENCE:
            runs.append([first])
        elif first.is_bot and all(said.is_bot for said in runs[-1]):
            runs[-1] = [first]
        else:
            runs[-1].append(first)
    for run in runs:
        if sum(not said.is_bot for said in run) >= _FEWEST_OUTSIDE_A_THREAD:
            yield _Talk(run[0].ts, run)


def _record(talk: _Talk, channel: Channel) -> Record:
    first = talk.messages[0]
    entries = [e for line in action_items_in(talk.messages) for e in entries_of("next_step", line)]
    if first.is_bot:
        alert = shorten(first.text, _MOST_OF_AN_ALERT)
        entries.insert(0, RecordEntry(kind="symptom", text=alert, basis="inferred"))
    link = f"https://slack.com/archives/{channel.id}/p{talk.ts.replace('.', '')}"
    return Record(
        title=_title(talk.messages) or "A conversation in Slack",
        is_untitled=not first.is_bot,
        # The end of a thread must not replace the whole of it, from an earlier export.
        external_id=conversation_id_of(channel.id or channel.name, first.ts),
        occurred_at=moment_of(talk.ts),
        source_url=link if channel.id else "",
        details={"last_message": f"{moment_of(talk.messages[-1].ts):%Y-%m-%d %H:%M:%S} UTC"}
        | ({"channel": f"#{channel.name}"} if channel.name else {}),
        entries=[*entries, *entries_of("note", as_text(talk.messages))],
        # A bot's "restarted 6 times" is nothing that was tried.
        write_up=next(readable_parts([said for said in talk.messages if not said.is_bot])),
        warnings=[] if first.ts == talk.ts else ["The start of this thread is not in the export."],
    )


def _title(messages: list[Said]) -> str:
    if messages[0].is_bot:
        return as_title(_ALERT_STATE.sub("", messages[0].text.partition("\n")[0]))
    prose = (re.sub(r"(?s)```.*?```", "", said.text[:1000]) for said in messages[:3])
    sentences = (s for text in prose for line in text.split("\n") for s in split_sentences(line))
    return as_title(next(filter(is_full_sentence, sentences), " ".join(messages[0].text.split())))
