"""Takes secrets out of an operation's input before any of it is stored."""

from typing import Any, TypeVar

from django.utils.crypto import salted_hmac
from pydantic import BaseModel

from precedent_client.redaction import redact, redact_data

M = TypeVar("M", bound=BaseModel)


def scrub(data: M) -> tuple[M, list[str]]:
    """A copy with every text in it redacted, and the kinds of secret that were found."""
    kinds: list[str] = []
    return _scrubbed(data, kinds), list(dict.fromkeys(kinds))


def _scrubbed(value: Any, kinds: list[str]) -> Any:
    if type(value) is str and value:
        redacted = redact(value)
        kinds.extend(redacted.kinds)
        return redacted.text
    if isinstance(value, dict) and value:
        clean, found = redact_data(value)
        kinds.extend(found)
        return clean
    if isinstance(value, list):
        return [_scrubbed(item, kinds) for item in value]
    if isinstance(value, BaseModel):
        fields = {
            name: _field(name, getattr(value, name), kinds) for name in value.model_fields_set
        }
        return value.model_copy(update=fields)
    return value


def _field(name: str, value: Any, kinds: list[str]) -> Any:
    clean = _scrubbed(value, kinds)
    if name.endswith("_id") and clean != value:
        # Two ids that differ only in their secret must not become one, and overwrite each other.
        return f"{clean} ({salted_hmac(__name__, value, algorithm='sha256').hexdigest()[:8]})"
    return clean
