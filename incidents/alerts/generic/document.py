"""A delivery of unknown shape as a redacted tree of texts, whose fields have dotted names.

Live, held and pasted deliveries all take this form first, so a preview shows what will happen.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

from django.conf import settings
from django.utils.crypto import salted_hmac

from foundation.api.bodies import load_json
from foundation.errors import Invalid, TooLarge
from foundation.scrubbing import scrub_data
from incidents.alerts.payloads.labels import tags_as_labels
from incidents.alerts.payloads.values import MOST_NAME, MOST_TEXT, storable
from precedent_client.redaction import MASK

Node: TypeAlias = str | list["Node"] | dict[str, "Node"]

MOST_BYTES = 256 * 1024
HOLDS_TAGS = re.compile(r"(tags|labels|scope|dimensions)$", re.IGNORECASE)


def load_delivery(raw: bytes) -> Any:
    if len(raw) > MOST_BYTES:
        raise TooLarge(f"The delivery is over a generic source's limit of {MOST_BYTES:,} bytes.")
    body = load_json(raw)
    if not isinstance(body, dict | list):
        raise Invalid("The delivery must be a JSON object, or a list of them.")
    return body


def as_document(body: Any) -> Node:
    opened = _opened(body, "", depth=0)
    return _bounded(scrub_data(opened), opened)


def fields_of(node: Node, prefix: str = "") -> Iterator[tuple[str, Node]]:
    """Everything beneath the node, by a name such as `detail.state.value` or `resources.0`."""
    if not isinstance(node, str):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            if len(name := f"{prefix}{key}") <= MOST_NAME:
                yield name, child
                yield from fields_of(child, f"{name}.")


def text_of(node: Node) -> str:
    if isinstance(node, dict):
        node = [f"{key}:{text_of(node[key])}" for key in sorted(node)]
    return node.strip() if isinstance(node, str) else ", ".join(map(text_of, node))[:MOST_TEXT]


def _opened(value: Any, key: str, depth: int) -> Node:
    """With JSON that was sent inside a string, and lists of tags, made into fields."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(Invalid):
            if depth < settings.MAX_JSON_DEPTH:
                value = load_json(storable(value).encode())
    if HOLDS_TAGS.search(key) and not isinstance(value, dict):
        # Redacted while whole, since splitting could cut a secret from what gives it away.
        tags = tags_as_labels(scrub_data(value))
        if any(tags.values()):
            return dict(tags)
    if isinstance(value, dict):
        return {storable(name): _opened(item, name, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_opened(item, "", depth + 1) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(storable(value))


def _bounded(clean: Node, sent: Any) -> Node:
    if isinstance(clean, dict):
        originals = sent if isinstance(sent, dict) else {}
        return {key[:MOST_NAME]: _bounded(clean[key], originals.get(key)) for key in clean}
    if isinstance(clean, list):
        items = sent if isinstance(sent, list) else clean
        return [_bounded(item, original) for item, original in zip(clean, items, strict=False)]
    if clean == MASK:
        # A field such as `alert_key` looks like a secret, and must still tell two alerts apart.
        return f"{MASK} ({salted_hmac(__name__, str(sent), algorithm='sha256').hexdigest()[:12]})"
    return clean[:MOST_TEXT]
