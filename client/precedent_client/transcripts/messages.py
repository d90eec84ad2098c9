"""The part of what was said in an episode that is sent, for the server to read and not keep."""

from dataclasses import dataclass, replace
from datetime import datetime

from precedent_client.lessons import without_code
from precedent_client.sentences import cut

MOST_MESSAGES = 60
MOST_IN_A_MESSAGE = 2000  # characters
MOST_IN_ALL = 16_000
_OPENING = 2


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    occurred_at: datetime | None = None
    # How a command failed in the same way as before, after this was said.
    then_failed: str = ""


def within_bounds(messages: list[Message]) -> list[Message]:
    """Without code. A long episode loses its middle, since it opens with the complaint."""
    texts = (next(cut(without_code(each.text), MOST_IN_A_MESSAGE), "") for each in messages)
    kept = [replace(each, text=text) for each, text in zip(messages, texts, strict=True) if text]
    while len(kept) > MOST_MESSAGES or sum(len(each.text) for each in kept) > MOST_IN_ALL:
        del kept[_OPENING]
    return kept
