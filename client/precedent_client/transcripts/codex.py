"""Codex rollouts: `{timestamp, type, payload}` lines, in which most turns appear twice."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from .events import (
    Edited,
    Event,
    Ignored,
    Ran,
    Record,
    Said,
    Session,
    is_failure_code,
    mapping,
    moment,
    string,
    text_of,
)
from .lines import decode

_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg")
_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_INJECTED = (
    *("# AGENTS.md", "<environment_context>", "<user_instructions>", "<INSTRUCTIONS>"),
    *("<permissions", "<skill>", "<recommended_plugins>", "<turn_aborted>"),
)
_REQUEST = "## My request for Codex:"
_ROLES = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})", re.MULTILINE)
_PATCHED = re.compile(r"\*\*\* (?:Update|Add|Delete) File: ([^\n\\]+)")


def recognises(record: Record) -> bool:
    kind = record.get("type")
    is_bare = kind == "message" and "role" in record and isinstance(record.get("content"), list)
    return (kind in _ENVELOPES and "payload" in record) or is_bare


def read(lines: Iterable[Record], ignored: Ignored) -> Session:
    session = Session("codex")
    calls: dict[str, Record] = {}
    found: list[tuple[str, Event]] = []  # each with the family of records that it came from
    turn, place = "", 0
    for record in lines:
        envelope = string(record.get("type"))
        payload = mapping(record.get("payload", record))  # the earliest files have no envelope
        if envelope == "session_meta":
            if "subagent" in mapping(payload.get("source")):
                ignored["subagent session"] += 1
                return session
            session.id = session.id or string(payload.get("id"))
            session.directory = string(payload.get("cwd"))
            session.branch = string(mapping(payload.get("git")).get("branch"))
        elif envelope == "turn_context":
            # A fork's copy of its parent keeps the turn ids, so its episodes keep their ids.
            if (turn_id := string(payload.get("turn_id"))) != turn:
                turn, place = turn_id, 0
        elif payload.get("type") in _CALLS:
            calls[string(payload.get("call_id"))] = payload
        else:
            at = moment(record.get("timestamp"))
            events = list(_events(payload, f"{turn or session.id}:{place}", at, calls))
            place += bool(events)
            found += [("event" if envelope == "event_msg" else "item", e) for e in events]
            if not events:
                ignored[string(payload.get("type")) or envelope or "untyped record"] += 1
    session.events = _one_family(found)
    return session


def _one_family(found: list[tuple[str, Event]]) -> list[Event]:
    """Speech from the events, which hold no injected context; commands from the items."""
    present = {(family, type(event)) for family, event in found}
    chosen = {
        Said: "event" if ("event", Said) in present else "item",
        Ran: "item" if ("item", Ran) in present else "event",
        Edited: "item",
    }
    return [event for family, event in found if chosen[type(event)] == family]


def _events(
    payload: Record, event_id: str, at: datetime | None, calls: dict[str, Record]
) -> Iterator[Event]:
    if payload.get("type") == "item_completed":
        payload = mapping(payload.get("item"))
    kind = string(payload.get("type"))
    role = string(payload.get("role")) if kind == "message" else _ROLES.get(kind)
    if role in ("user", "assistant"):
        text = (string(payload.get("message")) or text_of(payload.get("content"))).strip()
        text = text.rpartition(_REQUEST)[2].strip()
        if text and not text.startswith(_INJECTED):
            yield Said(event_id, at, role, text)
    elif kind == "exec_command_end":
        output, failed = (
            string(payload.get("aggregated_output")),
            is_failure_code(payload.get("exit_code")),
        )
        yield Ran(event_id, at, _command(payload), output, failed)
    elif kind in _OUTPUTS:
        call = calls.pop(string(payload.get("call_id")), {})
        given = string(call.get("arguments")) or string(call.get("input"))
        if paths := _PATCHED.findall(given):
            yield from (Edited(event_id, at, path) for path in paths)
        elif command := _command(mapping(decode(given))):
            yield Ran(event_id, at, command, *_outcome(text_of(payload.get("output"))))


def _command(arguments: Record) -> str:
    command = arguments.get("command") or arguments.get("cmd")
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)


def _outcome(output: str) -> tuple[str, bool]:
    if wrapped := mapping(decode(output)):
        return string(wrapped.get("output")), is_failure_code(
            mapping(wrapped.get("metadata")).get("exit_code")
        )
    code = _EXIT_CODE.search(output[:500])
    return output.split("Output:\n", 1)[-1], bool(code and int(code[1]))
