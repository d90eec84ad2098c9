"""Lengths of time as people write them: `24h`, `1h30m`, `1 week`, `2 days and 4 hours`."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field

_UNITS = {
    "second": (timedelta(seconds=1), "s sec secs"),
    "minute": (timedelta(minutes=1), "m min mins"),
    "hour": (timedelta(hours=1), "h hr hrs"),
    "day": (timedelta(days=1), "d"),
    "week": (timedelta(weeks=1), "w wk wks"),
    "month": (timedelta(days=30), "mo mos"),
    "year": (timedelta(days=365), "y yr yrs"),
}
_UNIT_CALLED = {
    name: unit for unit, (_, short) in _UNITS.items() for name in (unit, f"{unit}s", *short.split())
}
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {word: n for n, word in enumerate(_NUMBER_WORDS.split(), 1)} | {"a": 1, "an": 1}
_FILLER = {"in", "the", "last", "past", "and", "ago", ","}
_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|[a-z]+|\S")
_COMPACT = re.compile(r"([0-9]+[smhdw])+")
_MOST_CHARACTERS = 100
# Counted back from the year 1000, the earliest that a filter takes, this is still a date.
_MOST_YEARS = 990
_EXAMPLES = "such as 90m, 24h, 3 days or 1 week"


def _parts(text: str) -> list[tuple[float, str]]:
    """Each count with its unit."""
    if re.search(r"[0-9] ?M\b", text):
        raise ValueError("could be minutes or months; write the word out")
    words = [word for word in _TOKEN.findall(text.lower()) if word not in _FILLER]
    if len(words) == 1 and words[0] in _UNITS:  # As in "last week".
        words.insert(0, "1")
    counts, units = words[::2], words[1::2]
    is_understood = (
        0 < len(counts) == len(units)
        and all(count in _COUNTS or count[0] in "0123456789" for count in counts)
        and all(unit in _UNIT_CALLED for unit in units)
    )
    if not is_understood or len(text) > _MOST_CHARACTERS:
        raise ValueError(f"must be a length of time {_EXAMPLES}")
    return [
        (_COUNTS.get(count) or float(count), _UNIT_CALLED[unit])
        for count, unit in zip(counts, units, strict=True)
    ]


def _seconds(parts: list[tuple[float, str]]) -> float:
    return sum(count * _UNITS[unit][0].total_seconds() for count, unit in parts)


def _tidied(text: str) -> str:
    """In a form that reads well after "in the last"."""
    parts = _parts(text)
    if _seconds(parts) > _seconds([(_MOST_YEARS, "year")]):
        raise ValueError(f"must be at most {_MOST_YEARS} years")
    if _COMPACT.fullmatch(text):
        return text
    numerals = ((f"{count:f}".rstrip("0").rstrip("."), unit) for count, unit in parts)
    return " ".join(f"{count} {unit}{'s' * (count != '1')}" for count, unit in numerals)


Duration = Annotated[
    str, AfterValidator(_tidied), Field(description=f"A length of time, {_EXAMPLES}.")
]


def parse_duration(text: Duration) -> timedelta:
    """A month is 30 days, and a year 365."""
    return timedelta(seconds=_seconds(_parts(text)))
