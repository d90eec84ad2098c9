"""Remove credentials from text and JSON, and leave everything that only looks like one.

A credential is known by its shape (`shapes`), by the name it is assigned to (`assignments`) or by
where it stands (`places`, `sentences`). Randomness alone is never enough: hashes, trace ids and pod
names are what an incident is found by.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from .assignments import find_assigned
from .names import secrecy_of
from .personal import PERSONAL, find_personal
from .places import find_placed
from .rules import Span
from .sentences import find_told
from .shapes import find_shaped
from .values import MASK, is_secret

__all__ = ["MASK", "PERSONAL", "Redacted", "redact", "redact_data"]

# Masking one value can change how its neighbour reads, so passes repeat until nothing is found.
_MOST_PASSES = 5


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...]


def redact(text: str, personal: Collection[str] = ()) -> Redacted:
    """The text with each credential replaced by `MASK`, and the kinds that were found."""
    kinds: list[str] = []
    for _ in range(_MOST_PASSES):
        spans = [*find_shaped(text), *find_placed(text), *find_told(text), *find_assigned(text)]
        spans += find_personal(text, personal)
        if not spans:
            break
        pieces, position = [], 0
        for span in _merged(spans):
            pieces += [text[position : span.start], MASK]
            position = span.end
            kinds.append(span.kind)
        text = "".join(pieces) + text[position:]
    return Redacted(text, tuple(dict.fromkeys(kinds)))


def redact_data(value: Any, personal: Collection[str] = ()) -> tuple[Any, tuple[str, ...]]:
    """`redact` for decoded JSON, keys included. A key such as "password" condemns its value."""
    kinds: list[str] = []
    return _redact_node(value, "", kinds, personal), tuple(dict.fromkeys(kinds))


def _merged(spans: list[Span]) -> Iterator[Span]:
    """Overlapping spans as one. The sort is stable, so a known shape names the kind."""
    current, *others = sorted(spans, key=lambda span: span.start)
    for span in others:
        if span.start <= current.end:
            current = current._replace(end=max(current.end, span.end))
        else:
            yield current
            current = span
    yield current


def _redact_node(node: Any, name: str, kinds: list[str], personal: Collection[str]) -> Any:
    if isinstance(node, dict):
        return _redact_mapping(node, kinds, personal)
    if isinstance(node, list | tuple):
        return [_redact_node(item, name, kinds, personal) for item in node]
    if isinstance(node, bool) or not isinstance(node, str | int):
        return node
    secrecy = secrecy_of(name)
    if secrecy and is_secret(str(node), secrecy):
        kinds.append(secrecy.kind)
        return MASK
    if isinstance(node, int):
        return node
    # Headers have a grammar of their own, which the text rules know.
    prefix = f"{name}: " if name.lower().endswith(("authorization", "cookie")) else ""
    text, found = redact(prefix + node, personal)
    kinds += found
    return text.removeprefix(prefix)


def _redact_mapping(
    mapping: dict[Any, Any], kinds: list[str], personal: Collection[str]
) -> dict[Any, Any]:
    described = mapping.get("name") or mapping.get("key")  # {"name": "DB_PASSWORD", "value": ...}
    clean: dict[Any, Any] = {}
    for key, item in mapping.items():
        name = described if key == "value" and isinstance(described, str) else str(key)
        clean_key = _redact_node(key, "", kinds, personal)
        if clean_key != key and clean_key in clean:
            clean_key = f"{clean_key} {len(clean)}"
        clean[clean_key] = _redact_node(item, name, kinds, personal)
    return clean
