"""Redacting decoded JSON, by the rules that read it as text."""

from collections.abc import Collection, Sequence
from typing import Any

from .commands import find_in_commands
from .names import Secrecy, secrecy_of
from .personal import find_personal
from .records import Record
from .rules import MASK, lower
from .texts import masked, redact
from .values import is_secret


def redact_data(value: Any, personal: Collection[str] = ()) -> tuple[Any, tuple[str, ...]]:
    """`redact` for decoded JSON, keys included. A key such as "password" condemns its value."""
    walk = _Walk(personal)
    return walk.node(value, "", Record()), tuple(walk.kinds)


class _Walk:
    def __init__(self, personal: Collection[str]) -> None:
        self.personal = personal
        self.kinds: dict[str, None] = {}

    def node(self, node: Any, key: str, record: Record) -> Any:
        if isinstance(node, dict):
            return self._mapping(node, Record(key or record.key, record))
        if isinstance(node, list | tuple):
            return self._list(node, key, record)
        if isinstance(node, bool) or not isinstance(node, str | int):
            return node
        for secrecy in (secrecy_of(key[-80:]), record.secrecy_under(key)):
            if secrecy and is_secret(str(node), secrecy) and not _is_document(node, secrecy):
                self.kinds[secrecy.kind] = None
                return MASK
        clean = self._personal(str(node), key) if self.personal else str(node)
        if isinstance(node, int):
            return node if clean == str(node) else clean
        # Headers have a grammar of their own, which the text rules know.
        name = key or record.key
        name = record.facts.get("name", name) if name == "value" else name
        prefix = f"{name}: " if name.lower().endswith(("authorization", "cookie")) else ""
        return self._text(prefix + clean, ()).removeprefix(prefix)

    def _text(self, text: str, personal: Collection[str]) -> str:
        clean, kinds = redact(text, personal)
        self.kinds.update(dict.fromkeys(kinds))
        return clean

    def _personal(self, value: str, key: str) -> str:
        """The key tells a phone number from an id, where the value is nothing but a number."""
        if len(value) > 30 or value.strip("0123456789+()/ -"):
            return self._text(value, self.personal)
        for span in find_personal(f"{key[-40:]}: {value}", self.personal):
            if span.start > len(key[-40:]):
                self.kinds[span.kind] = None
                return MASK
        return value

    def _mapping(self, mapping: dict[Any, Any], record: Record) -> dict[Any, Any]:
        for key, item in mapping.items():
            if isinstance(item, str | bool):
                record.note(str(key), str(item))
        clean: dict[Any, Any] = {}
        for key, item in mapping.items():
            clean_key = self._text(key, self.personal) if isinstance(key, str) else key
            if clean_key != key and clean_key in clean:
                clean_key = f"{clean_key} {len(clean)}"
            clean[clean_key] = self.node(item, str(key), record)
        return clean

    def _list(self, items: Sequence[Any], key: str, record: Record) -> list[Any]:
        entries = Record(key or record.key, record)
        if len(items) > 1 and all(isinstance(item, str) for item in items):
            items = self._arguments(items)
            named = secrecy_of(items[0][-80:]) if len(items) == 2 else None  # a name and its value
            if named and is_secret(items[1], named, stated=False):
                self.kinds[named.kind] = None
                items = [items[0], MASK]
        return [self.node(item, "", entries) for item in items]

    def _arguments(self, items: Sequence[str]) -> Sequence[str]:
        """A list of strings may be a command: ["mysql", "-px"]."""
        if any("\0" in item for item in items):
            return items
        # The stand-ins keep each argument's length, and each within its own quotes.
        plain = [item.replace("'", "_").replace("\n", " ") for item in items]
        command = "'" + "' '".join(plain) + "'"
        spans = list(find_in_commands(command, lower(command)))
        if not spans:
            return items
        return masked("\0" + "\0\0\0".join(items), spans, self.kinds)[1:].split("\0\0\0")


def _is_document(value: str | int, secrecy: Secrecy) -> bool:
    """Under a name that only suggests a credential, JSON in a string is read and not dropped."""
    return secrecy < Secrecy.SECRET and str(value).startswith('{"')
