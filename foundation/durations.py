import re
from datetime import timedelta
from typing import Annotated

from pydantic import StringConstraints

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_PART = "([0-9]{1,4})([smhdw])"
_PATTERN = f"^({_PART}){{1,5}}$"

Duration = Annotated[str, StringConstraints(pattern=_PATTERN)]


def parse_duration(text: Duration) -> timedelta:
    """`30m`, `24h`, `7d`, `2w`, or several together as in `1h30m`."""
    parts = (timedelta(**{_UNITS[unit]: int(count)}) for count, unit in re.findall(_PART, text))
    return sum(parts, timedelta())
