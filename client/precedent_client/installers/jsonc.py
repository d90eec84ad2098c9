"""Edits to JSON with comments and trailing commas that leave every other character where it was."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Path = Sequence[str | int]

_BLANK = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_DECODER = json.JSONDecoder()
_CLOSER = {"{": "}", "[": "]"}
_MAX_DEPTH = 100


@dataclass
class _Node:
    value: Any
    start: int
    end: int
    items: list["_Item"] = field(default_factory=list)


@dataclass
class _Item:
    key: str | int
    start: int
    node: _Node
    comma: int | None


def get(text: str, path: Path = ()) -> Any:
    """The value at `path`, or None. Malformed text raises ValueError."""
    node = _find(_parse(text), path)
    return node.value if node else None


def put(text: str, path: Path, value: Any) -> str:
    """Set a value, making missing objects on the way. An index past a list's end appends."""
    root = _parse(text)
    if node := _find(root, path):
        if node.value == value:
            return text
        return (
            text[: node.start] + _dump(text, value, _indent_at(text, node.start)) + text[node.end :]
        )
    *above, key = path
    parent = _find(root, above)
    if parent is None or (above and parent.value is None):
        return put(text, above, [value] if isinstance(key, int) else {key: value})
    if not isinstance(parent.value, list if isinstance(key, int) else dict):
        place = ".".join(map(str, above)) or "the top level"
        raise ValueError(f"{place} should be {'a list' if isinstance(key, int) else 'an object'}")
    return _append(text, parent, "" if isinstance(key, int) else f"{json.dumps(key)}: ", value)


def remove(text: str, path: Path) -> str:
    """Take a value out, and with it each container that it leaves empty."""
    *above, key = path
    parent = _find(_parse(text), above)
    item = _item(parent, key) if parent else None
    if parent is None or item is None:
        return text
    before = text[: item.start]
    after = text[item.node.end :]
    if item.comma is not None:
        after = text[item.node.end : item.comma] + text[item.comma + 1 :]
    elif len(parent.items) > 1 and (comma := parent.items[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    # The line break stays if a comment ahead of it could swallow what follows.
    if after.lstrip(" \t")[:1] in "\r\n" or "//" not in before.rstrip().rpartition("\n")[2]:
        before = before.rstrip()
    if before[-1] in _CLOSER and before[parent.start + 1 :] == "" and after.lstrip()[0] in "}]":
        emptied = before + after.lstrip()
        return remove(emptied, above) if above else emptied
    return before + after


def _append(text: str, parent: _Node, label: str, value: Any) -> str:
    close = parent.end - 1
    at = len(text[:close].rstrip())
    last = parent.items[-1] if parent.items else None
    outer = _indent_at(text, parent.start)
    if last and "\n" not in text[parent.start : close]:
        added = f" {label}{json.dumps(value)}"
    else:
        indent = _indent_at(text, last.start) if last else outer + _indent_unit(text)
        added = f"\n{indent}{label}{_dump(text, value, indent)}"
    if last is None:
        return (
            text[:at]
            + added
            + (text[at:] if "\n" in text[at:close] else f"\n{outer}{text[close:]}")
        )
    if last.comma is not None:
        return f"{text[:at]}{added},{text[at:]}"
    return f"{text[: last.node.end]},{text[last.node.end : at]}{added}{text[at:]}"


def _dump(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_indent_unit(text)).replace("\n", f"\n{indent}")


def _indent_unit(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _find(node: _Node, path: Path) -> _Node | None:
    for key in path:
        item = _item(node, key)
        if item is None:
            return None
        node = item.node
    return node


def _item(node: _Node, key: str | int) -> _Item | None:
    # Of two equal keys the later one counts, as in JSON parsers.
    return next((item for item in reversed(node.items) if item.key == key), None)


def _parse(text: str) -> _Node:
    root = _parse_value(text, _skip(text, 0), 0)
    if (rest := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra text", text, rest)
    return root


def _parse_value(text: str, start: int, depth: int) -> _Node:
    closer = _CLOSER.get(text[start : start + 1])
    if closer is None:
        value, end = _DECODER.raw_decode(text, start)
        return _Node(value, start, end)
    if depth > _MAX_DEPTH:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    items: list[_Item] = []
    position = _skip(text, start + 1)
    while not text.startswith(closer, position):
        if items and items[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
        key, value_start = _parse_key(text, position) if closer == "}" else (len(items), position)
        node = _parse_value(text, value_start, depth + 1)
        following = _skip(text, node.end)
        comma = following if text.startswith(",", following) else None
        items.append(_Item(key, position, node, comma))
        position = following if comma is None else _skip(text, comma + 1)
    members = {item.key: item.node.value for item in items}
    return _Node(members if closer == "}" else list(members.values()), start, position + 1, items)


def _parse_key(text: str, start: int) -> tuple[str | int, int]:
    if not text.startswith('"', start):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, start)
    key, end = _DECODER.raw_decode(text, start)
    colon = _skip(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(text, colon + 1)


def _skip(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return blank.end() if blank else position


def is_blank(text: str) -> bool:
    """Nothing but space and comments."""
    return _skip(text, 0) == len(text)
