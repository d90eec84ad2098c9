"""Takes secrets out of what callers send, and remembers their kinds so that the reply can say so.

Every `Input` passes through here as it is made, so an operation never sees a secret.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.utils.crypto import salted_hmac

from precedent_client.redaction import redact, redact_data

# These say whom something is for, or tell records apart. Masked, they could do neither.
_NAMES_SOMEONE = {"email", "actor", "owner", "assignee", "created_by", "group"}


@dataclass(frozen=True)
class _Intake:
    personal: Collection[str] = ()
    kinds: dict[str, None] = field(default_factory=dict)


_intake: ContextVar[_Intake | None] = ContextVar("intake", default=None)


@contextmanager
def taking_in(personal: Collection[str]) -> Iterator[None]:
    """One request or job of a project, which also masks these kinds of personal detail."""
    token = _intake.set(_Intake(personal))
    try:
        yield
    finally:
        _intake.reset(token)


def taken_out() -> list[str]:
    """The kinds that were masked so far in this request or job."""
    return list(_current().kinds)


def scrub(text: str) -> str:
    clean: str = _scrubbed(text, _current().personal)
    return clean


def scrub_data(value: Any) -> Any:
    """For decoded JSON, where a key such as "password" gives its value away."""
    intake = _current()
    clean, kinds = redact_data(value, intake.personal)
    intake.kinds.update(dict.fromkeys(kinds))
    return clean


def scrub_field(name: str, value: Any) -> Any:
    is_id = name.endswith("_id")
    clean = _scrubbed(value, () if is_id or name in _NAMES_SOMEONE else _current().personal)
    if is_id and clean != value:
        # Two ids that differ only in their secret must not become one, and overwrite each other.
        return f"{clean} ({salted_hmac(__name__, value, algorithm='sha256').hexdigest()[:8]})"
    return clean


def _scrubbed(value: Any, personal: Collection[str]) -> Any:
    if type(value) is str and value:
        clean, kinds = redact(value, personal)
        _current().kinds.update(dict.fromkeys(kinds))
        return clean
    if isinstance(value, dict) and value:
        return scrub_data(value)
    if isinstance(value, list):
        return [_scrubbed(item, personal) for item in value]
    return value


def _current() -> _Intake:
    return _intake.get() or _Intake()
