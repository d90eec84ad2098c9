"""Edits to TOML, a statement at a time, that leave every other line where it was.

The standard parser says where each statement ends and what it sets, and checks the result.
A round-trip library would do less here: it drops the comments that follow a removed table.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Path = Sequence[str]


class _Statement(NamedTuple):
    text: str
    table: tuple[str, ...]
    # What an assignment sets, from the top of the document; None for headers, comments and space.
    target: tuple[str, ...] | None
    is_header: bool = False


def get(text: str, path: Path) -> Any:
    """The value at `path`, or None. Malformed text raises ValueError."""
    value: Any = tomllib.loads(text)
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def put(text: str, path: Path, value: object, comment: str = "") -> str:
    """Set a string, boolean or list of strings."""
    if get(text, path) == value:
        return text
    *table, key = path
    assigned = f" = {json.dumps(value, ensure_ascii=False)}{f'  # {comment}' if comment else ''}\n"
    statements = list(_statements(text if text.endswith("\n") or not text else f"{text}\n"))
    lines = [statement.text for statement in statements]
    same = [at for at, each in enumerate(statements) if each.target == tuple(path)]
    beside = [
        at
        for at, each in enumerate(statements)
        if (each.is_header and each.table == tuple(table))
        or (each.target or ())[:-1] == tuple(table)
    ]
    if beside:
        at = (same or beside)[-1]
        line = ".".join(path[len(statements[at].table) :]) + assigned
        lines[at] = line if same else lines[at] + line
    else:
        lines.append(("\n" if lines else "") + f"[{'.'.join(table)}]\n{key}{assigned}")
    return _checked("".join(lines), path, value)


def remove(text: str, path: Path) -> str:
    """Take out a key or a table, and the header of a table that it leaves empty. Comments stay."""
    if get(text, path) is None:
        return text
    if len(path) > 1 and len(get(text, path[:-1])) == 1:
        return remove(text, path[:-1])
    kept: list[str] = []
    for each in _statements(text):
        place = each.table if each.is_header else each.target or ()
        if place[: len(path)] != tuple(path):
            kept.append(each.text)
        elif each.is_header and kept[-1:] == ["\n"]:
            kept.pop()
    return _checked("".join(kept), path, None)


def _checked(text: str, path: Path, expected: object) -> str:
    try:
        if get(text, path) == expected:
            return text
    except tomllib.TOMLDecodeError:
        pass
    raise ValueError(f"`{path[0]}` is an inline table; write it as [{path[0]}] and try again")


def _statements(text: str) -> Iterator[_Statement]:
    table: tuple[str, ...] = ()
    pending = ""
    for line in re.findall(r".*\n|.+", text):
        pending += line
        try:
            parsed = tomllib.loads(pending)
        except tomllib.TOMLDecodeError:
            continue
        if pending.lstrip().startswith("["):
            table = _keys(parsed)
            yield _Statement(pending, table, None, is_header=True)
        else:
            yield _Statement(pending, table, table + _assigned(pending) if parsed else None)
        pending = ""


def _assigned(statement: str) -> tuple[str, ...]:
    """The dotted key of an assignment. It ends at the first `=` that is not inside quotes."""
    name, _, rest = statement.partition("=")
    while True:
        try:
            return _keys(tomllib.loads(f"{name}= 0"))
        except tomllib.TOMLDecodeError:
            more, _, rest = rest.partition("=")
            name = f"{name}={more}"


def _keys(nested: object) -> tuple[str, ...]:
    if not (isinstance(nested, dict) and nested):
        return ()
    [(key, inner)] = nested.items()
    return (key, *_keys(inner))
