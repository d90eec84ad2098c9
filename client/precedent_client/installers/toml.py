"""Edits to TOML through tomlkit that leave a user's comments where they were.

To tomlkit a comment belongs to the table above it, though it mostly speaks of the one below.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Comment, InlineTable, Item, Table

Path = Sequence[str]


def get(text: str, path: Path) -> Any:
    """The value at `path`, or None. Malformed text raises ValueError."""
    return _at(_parse(text).unwrap(), path)


def put(text: str, path: Path, value: object, comment: str = "") -> str:
    """Set a key of a table."""
    if get(text, path) == value:
        return text
    text += "\n" * bool(text and not text.endswith("\n"))
    document, item = _parse(text), tomlkit.item(value)
    *parents, key = path
    table = _at(document, parents)
    is_inline = isinstance(document.get(path[0]), InlineTable) or isinstance(table, InlineTable)
    if comment and not is_inline:
        item.comment(comment)
    if table is None and not is_inline:
        # At the very end: beside dotted keys, a new header would take in the keys after it.
        return _checked(text + "\n" * bool(text) + tomlkit.dumps(_nested(path, item)), path, value)
    if table is None:
        document[path[0]].update(_nested(path[1:], item))
    elif not isinstance(table, Mapping):
        raise ValueError(f"`{'.'.join(parents)}` should be a table")
    else:
        below = _take_closing_lines(table.value) if isinstance(table, Table) else ""
        table[key] = item  # type: ignore[index]
        if below:
            table.add(tomlkit.ws(below))  # type: ignore[attr-defined]
    return _checked(document.as_string(), path, value)


def remove(text: str, path: Path) -> str:
    """Take out a key or a table, and the header of a table that it leaves empty. Comments stay."""
    if get(text, path) is None:
        return text
    if len(path) > 1 and len(get(text, path[:-1])) == 1:
        return remove(text, path[:-1])
    document = _parse(text)
    _cut(document, path)
    edited = document.as_string()
    # The blank line that stood above a last table goes with it.
    return _checked(edited[:-1] if edited.endswith("\n\n") else edited, path, None)


def _parse(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from None


def _at(value: Any, path: Path) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _nested(path: Path, value: object) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _take_closing_lines(table: Container) -> str:
    """The comments and blank lines after a table's last key."""
    lines = ""
    while table.body and table.body[-1][0] is None:
        lines = table.body.pop()[1].as_string() + lines
    return lines


def _cut(container: Container, path: Path) -> None:
    for place, (key, item) in enumerate(container.body):
        if key is None or key.key != path[0]:
            continue
        if len(path) == 1:
            container.body[place] = (None, tomlkit.ws(_comments_in(item)))
        elif isinstance(item, Table):
            _cut(item.value, path[1:])
        elif isinstance(item, InlineTable) and _at(item, path[1:]) is not None:
            del _at(item, path[1:-1])[path[-1]]


def _comments_in(item: Item) -> str:
    """Those on lines of their own, with the blank lines among them."""
    if not isinstance(item, Table):
        return ""
    lines = ""
    for key, part in item.value.body:
        if key is not None:
            lines += _comments_in(part)
        elif lines or isinstance(part, Comment):
            lines += part.as_string()
    return lines


def _checked(text: str, path: Path, expected: object) -> str:
    if get(text, path) != expected:
        raise ValueError(f"`{path[0]}` is laid out in a way that cannot be edited safely")
    return text
