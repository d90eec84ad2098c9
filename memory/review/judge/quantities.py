"""Numbers with their units, so that 300 seconds equals 5 min and differs from 2 min."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field


def _spellings(table: dict[str, float]) -> dict[str, float]:
    return {word: size for words, size in table.items() for word in words.split()}


_DAY = 86400
_SECONDS = _spellings(
    {
        "us µs microsecond": 1e-6,
        "ms msec millis millisecond": 1e-3,
        "s sec second": 1,
        "min minute": 60,
        "h hr hour hourly": 3600,
        "d day daily night nightly": _DAY,
        "w wk week weekly": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "month monthly": 30 * _DAY,
        "quarterly": 90 * _DAY,
        "y yr year yearly annually": 360 * _DAY,
    }
)
# People write GB for GiB and the reverse, so both are read as binary.
_BYTES = _spellings(
    {
        "b byte": 1,
        "kb ki kib kilobyte kibibyte": 2**10,
        "mb mi mib meg megabyte mebibyte": 2**20,
        "g gb gi gib gig gigabyte gibibyte": 2**30,
        "tb ti tib terabyte tebibyte": 2**40,
    }
)
_UNITS = {
    **{word: ("time", size) for word, size in _SECONDS.items()},
    **{word: ("size", size) for word, size in _BYTES.items()},
    **{
        word: ("rate", size) for word, size in _spellings({"rps qps tps": 1, "rpm": 1 / 60}).items()
    },
    **{word: ("bandwidth", 1000.0**power) for power, word in enumerate(["kbps", "mbps", "gbps"])},
    **dict.fromkeys(("%", "percent", "per cent", "pct"), ("share", 0.01)),
    **dict.fromkeys(("core", "cpu core", "cpu", "vcpu"), ("cores", 1.0)),
    "millicore": ("cores", 0.001),
}
_MULTIPLES = _spellings(
    {"dozen": 12, "hundred": 100, "k thousand": 1e3, "million": 1e6, "bn billion": 1e9}
)
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {
    **{word: float(value) for value, word in enumerate(_SMALL.split())},
    **{word: 10.0 * value for value, word in enumerate(_TENS.split(), start=2)},
    **{"half": 0.5, "twice": 2.0, "single": 1.0},
}
_WEEKDAYS = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(map(re.escape, words), key=len, reverse=True))


_PERIOD = r"second|minute|hour|day|night|week|fortnight|month|year"
_QUANTITY = re.compile(
    rf"""(?<![\w./#!-])(?:
      (?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::\d\d)?\ ?(?P<half>[ap]m)?|\ ?(?P<bare_half>[ap]m))
    | (?P<noon>noon|midnight)
    | (?P<weekday>{_WEEKDAYS})s?
    | (?P<version>v\d+(?:\.[\dx]+)*|\d+(?:\.[\dx]+){{2,}}|\d+\.x)
    | (?P<period>hourly|daily|nightly|weekly|monthly|quarterly|yearly|annually)
    | (?:(?P<halved>half\ an?)|once\ (?:an?|per)|an?|(?<=every\ )|(?<=each\ ))\ ?(?P<one>{_PERIOD})
      (?P<and_a_half>\ and\ a\ half)?
    | [$€£]?(?P<number>\d{{1,3}}(?:,\d{{3}})+|\d{{1,18}}(?:\.\d+)?
        | (?:{_any_of(_NUMBER_WORDS)})(?:[- ](?:{"|".join(_SMALL.split())}))?(?![a-z]))
      (?:\ ?(?P<multiple>{_any_of(_MULTIPLES)}))?
      (?:(?P<letter>[mx])|[ -]?(?P<unit>{_any_of(_UNITS)})s?)?
      (?:(?P<counted>(?:\ [a-z]+){{0,2}}?)(?:\ ?/\ ?|\ (?:per|an?|every|each)\ )
         (?P<per>{_any_of(_SECONDS)}|m))?
    )(?![\w/]|[.-]\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_RELEASE_NAME = re.compile(r"(?:version|release|[A-Z]\w*) $")


@dataclass(frozen=True)
class Quantity:
    dimension: str
    value: float | str
    written: str = field(compare=False)
    start: int = field(compare=False)
    end: int = field(compare=False)

    def equals(self, other: "Quantity") -> bool:
        if not self.comparable(other):
            return False
        if isinstance(self.value, str) or isinstance(other.value, str):
            # "PostgreSQL 14" does not deny "PostgreSQL 14.9".
            ours, theirs = (_release_parts(quantity.value) for quantity in (self, other))
            return all(mine == yours for mine, yours in zip(ours, theirs, strict=False))
        if self.dimension != other.dimension:
            return bool(self._readings(self.value) & other._readings(other.value))
        # Wide enough for 1000 MB to be 1 GB, and 365 days a year, but not for 300 s to be 301 s.
        converted = _unit_of(self.written) != _unit_of(other.written)
        slack = 0.05 if converted and self.dimension in {"size", "time"} else 1e-9
        return abs(self.value - other.value) <= slack * max(self.value, other.value)

    def _readings(self, value: float) -> set[float]:
        """What a setting without a unit might say for this: 30 s is 30, or 30000."""
        as_written = [float(number) for number in re.findall(r"^\d+", self.written)]
        milliseconds = [value * 1000] if self.dimension == "time" else []
        return {value} if self.dimension == "count" else {value, *as_written, *milliseconds}

    def measures_like(self, other: "Quantity") -> bool:
        """A version is counted, but is no rival of a count."""
        return self.dimension == other.dimension and type(self.value) is type(other.value)

    def comparable(self, other: "Quantity") -> bool:
        """A bare number may be anything that a setting's name gives the unit of."""
        dimensions = {self.dimension, other.dimension}
        return len(dimensions) == 1 or ("count" in dimensions and "weekday" not in dimensions)


def _unit_of(written: str) -> str:
    return written.lower().lstrip("0123456789., -")[:1]


def _release_parts(value: float | str) -> list[str]:
    text = value if isinstance(value, str) else f"{value:g}"
    return text.removesuffix(".x").split(".")


def find_quantities(text: str) -> list[Quantity]:
    return [
        Quantity(*_measure(found, text), found[0].strip(), found.start(), found.end())
        for found in _QUANTITY.finditer(text)
        if not _is_pronoun(found, text)
    ]


def _is_pronoun(found: re.Match[str], text: str) -> bool:
    before, after = text[: found.start()].lower(), text[found.end() :]
    return found[0].lower() == "one" and (
        before.endswith(("the ", "new ", "old ", "no ")) or not after[1:2].isalpha()
    )


def _measure(found: re.Match[str], text: str) -> tuple[str, float | str]:
    part = {name: value.lower() for name, value in found.groupdict().items() if value}
    if "hour" in part:
        half = part.get("half") or part.get("bare_half")
        hour = int(part["hour"]) % 12 + 12 * (half == "pm") if half else int(part["hour"])
        return "clock", 60.0 * hour + int(part.get("minute", 0))
    if "noon" in part:
        return "clock", 720.0 * (part["noon"] == "noon")
    if "weekday" in part:
        return "weekday", part["weekday"]
    if "version" in part:
        return "count", part["version"].removeprefix("v")
    if period := part.get("period") or part.get("one"):
        periods = 0.5 if "halved" in part else 1.5 if "and_a_half" in part else 1
        return "time", _SECONDS[period] * periods
    if (
        found[0] == part["number"]
        and "." in found[0]
        and _RELEASE_NAME.search(text[: found.start()])
    ):
        return "count", found[0]  # Python 3.10 is not Python 3.1.

    value = _number(part["number"]) * _MULTIPLES.get(part.get("multiple", ""), 1)
    dimension, size = _UNITS.get(part.get("unit", ""), ("count", 1))
    if part.get("letter") == "m":
        dimension, size = _meaning_of_m(found["letter"], text)
    if "per" in part:
        dimension = "rate" if dimension == "count" else f"{dimension} rate"
        size /= _SECONDS.get(part["per"], 60)
    return dimension, value * size


def _number(written: str) -> float:
    if written[0].isdigit():
        return float(written.replace(",", ""))
    return sum(_NUMBER_WORDS.get(word, 0) for word in re.split("[- ]", written))


def _meaning_of_m(letter: str, text: str) -> tuple[str, float]:
    if re.search(r"\b(cpu|cores?)\b", text, re.IGNORECASE) and letter == "m":
        return _UNITS["millicore"]
    if re.search(r"heap|memory|size|xm[xs]", text, re.IGNORECASE):
        return _UNITS["mb"]
    return _UNITS["min"] if letter == "m" else ("count", 1e6)
