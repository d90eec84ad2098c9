import re
from datetime import timedelta
from typing import Annotated

from pydantic import StringConstraints

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_PATTERN = r"^([0-9]{1,4})([mhdw])$"

Duration = Annotated[str, StringConstraints(pattern=_PATTERN)]


def parse_duration(text: str) -> timedelta:
    """`30m`, `24h`, `7d` or `2w`."""
    match = re.match(_PATTERN, text)
    if match is None:
        raise ValueError("must be a number followed by m, h, d or w, such as 24h")
    return timedelta(**{_UNITS[match[2]]: int(match[1])})
