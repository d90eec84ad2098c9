"""Makes a sender's words and times fit to store."""

import hashlib
import re
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from foundation.errors import Invalid
from foundation.scrubbing import scrub
from precedent_client.sentences import shorten

MOST_TEXT = 2000
MOST_NAME = 200


def storable(value: Any) -> Any:
    """One odd character must not cost an alert, as a refusal would."""
    if value is None or isinstance(value, bool | int | float):
        return "" if value is None else str(value)
    return re.sub("[\0\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else value


def known_time(moment: datetime | None) -> datetime | None:
    """Go programs write the year 1 for "never"."""
    if moment is None or not 1970 < moment.year < 9000:
        return None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Words = Annotated[str, BeforeValidator(storable)]
Pairs = Annotated[dict[Words, Words], BeforeValidator(lambda pairs: pairs or {})]
Time = Annotated[datetime | None, AfterValidator(known_time)]


def required_start(moment: datetime | None, name: str) -> datetime:
    if moment is None:
        raise Invalid("must be the time at which the alert began", field=name)
    return moment


def line(text: str, most: int = MOST_NAME) -> str:
    return shorten(scrub(text), most)


def symptom(name: str, *details: str) -> str:
    """What is searched with and filed: the name, and each thing that is said of it once."""
    said = [scrub(text) for text in dict.fromkeys(map(str.strip, details)) if text]
    said = [text for text in said if text != name]
    return (f"{name}: " + "\n".join(said) if said else name)[:MOST_TEXT]


def fingerprint_of(*identity: str) -> str:
    return hashlib.sha256("\n".join(identity).encode()).hexdigest()[:32]
