"""Invented conversations, and the same conversation as each agent would have recorded it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

START = datetime(2026, 3, 14, 9, 0, tzinfo=UTC)
Record = dict[str, Any]


@dataclass
class Turn:
    mark: str  # U: A: E: $ !
    text: str
    output: str = ""


@dataclass
class Conversation:
    label: str
    cause: str = ""
    fix: str = ""
    turns: list[Turn] = field(default_factory=list)

    @property
    def messages(self) -> list[tuple[str, str]]:
        roles = {"U:": "user", "A:": "assistant"}
        return [(roles[turn.mark], turn.text) for turn in self.turns if turn.mark in roles]


def parse(text: str) -> list[Conversation]:
    conversations: list[Conversation] = []
    for line in text.splitlines():
        mark, _, rest = line.strip().partition(" ")
        if mark == "==":
            label, cause, fix = [*rest.split(" | "), "", ""][:3]
            conversations.append(Conversation(label, cause, fix))
        elif mark == ">":
            conversations[-1].turns[-1].output += rest + "\n"
        elif mark not in ("", "#"):
            conversations[-1].turns.append(Turn(mark, rest))
    return conversations


def timed(conversation: Conversation) -> Iterator[tuple[str, datetime, Turn]]:
    for number, turn in enumerate(conversation.turns):
        yield f"t{number:03}", START + timedelta(minutes=number), turn


def as_claude_code(conversation: Conversation) -> list[Record]:
    lines = []
    for name, at, turn in timed(conversation):
        contents: list[tuple[str, Any]]
        if turn.mark in ("U:", "A:"):
            contents = [("user" if turn.mark == "U:" else "assistant", turn.text)]
        else:
            tool, key = ("Edit", "file_path") if turn.mark == "E:" else ("Bash", "command")
            use = {"type": "tool_use", "id": name, "name": tool, "input": {key: turn.text}}
            result = {"type": "tool_result", "tool_use_id": name, "content": turn.output}
            contents = [("assistant", [use]), ("user", [result | {"is_error": turn.mark == "!"}])]
        lines += [
            {
                "type": role,
                "uuid": f"{name}-{role}",
                "sessionId": "s1",
                "cwd": "/srv/shop",
                "timestamp": at.isoformat(),
                "message": {"role": role, "content": content},
            }
            for role, content in contents
        ]
    return lines


def as_codex(conversation: Conversation) -> list[Record]:
    lines: list[Record] = [{"type": "session_meta", "payload": {"id": "s1", "cwd": "/srv/shop"}}]
    for name, at, turn in timed(conversation):
        payloads: list[tuple[str, Record]]
        if turn.mark in ("U:", "A:"):
            role, event = ("user", "user") if turn.mark == "U:" else ("assistant", "agent")
            content = [{"type": "input_text", "text": turn.text}]
            payloads = [
                ("response_item", {"type": "message", "role": role, "content": content}),
                ("event_msg", {"type": f"{event}_message", "message": turn.text}),
            ]
        else:
            kind, given = "function_call", {"arguments": json.dumps({"cmd": turn.text})}
            if turn.mark == "E:":
                kind, given = "custom_tool_call", {"input": f"*** Update File: {turn.text}\n"}
            output = f"Exit code: {int(turn.mark == '!')}\nOutput:\n{turn.output}"
            payloads = [
                ("response_item", {"type": kind, "call_id": name, **given}),
                ("response_item", {"type": f"{kind}_output", "call_id": name, "output": output}),
            ]
        lines += [{"timestamp": at.isoformat(), "type": t, "payload": p} for t, p in payloads]
    return lines


def as_opencode(conversation: Conversation) -> Record:
    messages = []
    for name, at, turn in timed(conversation):
        part: Record = {"type": "text", "text": turn.text}
        if turn.mark not in ("U:", "A:"):
            tool, key = ("edit", "filePath") if turn.mark == "E:" else ("bash", "command")
            state = {"status": "completed", "input": {key: turn.text}, "output": turn.output}
            exit_code = {"metadata": {"exit": int(turn.mark == "!")}}
            part = {"type": "tool", "tool": tool, "state": state | exit_code}
        role = "user" if turn.mark == "U:" else "assistant"
        info = {"id": name, "role": role, "time": {"created": int(at.timestamp() * 1000)}}
        messages.append({"info": info, "parts": [part]})
    return {"info": {"id": "s1", "directory": "/srv/shop"}, "messages": messages}


def write_lines(path: Path, lines: list[Record]) -> Path:
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path
