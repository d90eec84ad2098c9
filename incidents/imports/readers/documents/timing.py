"""When an incident began and ended, from labelled times, a labelled duration and its timeline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from incidents.extract.dates import ZONE, DateOrder, find_dates, read_time, start_of
from incidents.imports.readers.documents import headings
from incidents.imports.readers.documents.blocks import CELL_BREAK
from incidents.imports.readers.documents.sections import Section
from incidents.imports.readers.durations import read_duration
from incidents.imports.readers.records import Timing
from memory.text.languages import headings_for
from precedent_client.sentences import shorten

_OF_IT = r"(?:(?:incident|outage|event|impact|issue|service|total) )?"
_ENDED = re.compile(
    rf"{_OF_IT}(?:end(?:ed|s)?|(?:declared |marked (?:as )?)?resolved|recovered|restored)"
    rf"(?: (?:date|time|at|on))?|end of (?:the )?(?:incident|outage|impact)|{headings_for('ended')}"
)
_DURATION = re.compile(
    rf"{_OF_IT}(?:duration|downtime|length|resolution time|m?ttr)"
    rf"|time to (?:resol(?:ve|ution)|recover[y]?|restore)|{headings_for('duration')}"
)
_CLOCK = re.compile(
    r"(?:(?P<afternoon>午後|下午|오후) ?)?(?<![\d:+])(?P<hour>[01]?\d|2[0-3])"
    r"(?:[:h](?P<minute>[0-5]\d)(?::\d\d(?:\.\d+)?)?|[時时点시] ?(?:(?P<later>[0-5]?\d)[分분])?"
    rf"|(?= ?[ap]m\b))(?!\d) ?(?P<half>[ap](?=\.?m\b))?(?:\.?m\b\.?)? ?\(?(?P<zone>{ZONE})?",
    re.I,
)
_ZONE_FOR_ALL = re.compile(rf"(?i)\b(?:all times|time ?zone|timeline)\b[^\n.]{{0,20}}?\b({ZONE})")
_LABEL = re.compile(r"([^\d:：|]{1,40})[:：|]?(.*)", re.DOTALL)
_MOST_LINES = 2000
_STAMP_LENGTH = 45
_LONGEST = timedelta(days=366)


@dataclass(frozen=True)
class _Clock:
    zone: str
    order: DateOrder | None

    def day_in(self, text: str, near: date) -> date | None:
        """Where day and month could be swapped, the reading that is nearer."""
        orders: list[DateOrder] = [self.order] if self.order else ["month_first", "day_first"]
        days = [m.on(near.year, order) for m in find_dates(text)[:1] for order in orders]
        return min(filter(None, days), key=lambda day: abs(day - near), default=None)

    def moment_in(self, text: str, day: date) -> datetime | None:
        if not (found := _CLOCK.search(text)):
            return None
        hour, minute = int(found["hour"]), int(found["minute"] or found["later"] or 0)
        if half := "p" if found["afternoon"] else (found["half"] or "").lower():
            hour = hour % 12 + 12 * (half == "p" or hour > 12)
        zone = (found["zone"] or self.zone).upper()
        moment = read_time(f"{self.day_in(text, day) or day} {hour:02}:{minute:02} {zone}")
        return moment and moment.astimezone(UTC)


def read_timing(sections: list[Section], day: date, order: DateOrder | None) -> Timing | None:
    """No time of day is made up: a duration that has nothing to start from stays in words."""
    lines = [line for section in sections for line in _lines(section)][:_MOST_LINES]
    zone = _ZONE_FOR_ALL.search("\n".join(lines))
    clock = _Clock(zone[1] if zone else "", order)
    labelled = list(_labelled(lines))
    events = list(_events(sections, clock, day))
    length, words = next(_durations(labelled), (None, ""))
    began = next(_starts(labelled, clock, day), None)
    start = began or next((at for at, _ in events if at.date() == day), None)
    ended = next(_ends(labelled, clock, day, start), None)
    if ended and length and not began:
        start = ended - length
    elif start and not ended:
        closings = [at for at, told in events if _ENDED.fullmatch(headings.words_of(told))]
        ended = start + length if length else next(reversed(closings), None)
    # In UTC it may have begun on another day, and the incident keeps the one that its author gave.
    is_moved = start is not None and start.date() != day
    if ended and not is_moved and timedelta(0) < ended - (start or start_of(day)) < _LONGEST:
        return Timing(began=start, ended=ended)
    if ended and start and not words and ended > start:
        words = f"{(ended - start) // timedelta(minutes=1)} minutes"
    return Timing(duration=shorten(words, 100)) if words else None


def _lines(section: Section) -> list[str]:
    """A label's value, or the first words under a heading, goes on the line of its name."""
    told = [line for b in section.blocks if b.shape != "code" for line in b.text.split("\n")]
    return [f"{section.name}: {''.join(told[:1])}"[:200], *(line[:200] for line in told)]


def _labelled(lines: list[str]) -> Iterator[tuple[str, str]]:
    """With a colon, or without one before a number, as in "Resolved 2024-03-05 12:07"."""
    for line in lines:
        if (found := _LABEL.match(line)) and re.search(r"\d", found[2]):
            yield headings.words_of(found[1]), found[2].strip()


def _durations(labelled: list[tuple[str, str]]) -> Iterator[tuple[timedelta, str]]:
    for label, value in labelled:
        if _DURATION.fullmatch(label) and (length := read_duration(value)):
            yield length, value


def _starts(labelled: list[tuple[str, str]], clock: _Clock, day: date) -> Iterator[datetime]:
    for wanted in ("began", "date"):
        values = (value for label, value in labelled if headings.property_named(label) == wanted)
        yield from filter(None, (clock.moment_in(value, day) for value in values))


def _ends(
    labelled: list[tuple[str, str]], clock: _Clock, day: date, start: datetime | None
) -> Iterator[datetime]:
    for stamp in (value[:_STAMP_LENGTH] for label, value in labelled if _ENDED.fullmatch(label)):
        named = clock.day_in(stamp, day)
        if moment := clock.moment_in(stamp, day):
            is_past_midnight = start is not None and moment < start and not named
            yield moment + timedelta(days=is_past_midnight)
        elif named and named > day:
            yield start_of(named)


def _events(sections: list[Section], clock: _Clock, day: date) -> Iterator[tuple[datetime, str]]:
    """The timeline's moments, each with the first words that follow it."""
    lines = [line for s in sections if s.role == headings.TIMELINE for line in _lines(s)]
    for line in lines[:_MOST_LINES]:
        opening = line[:_STAMP_LENGTH]
        day = clock.day_in(opening, day) or day
        found = _CLOCK.search(opening)
        if found and (moment := clock.moment_in(opening[: found.end()], day)):
            told = line[found.end() :].replace(CELL_BREAK, " ")
            yield moment, re.split(r"(?<=\w)[.,;]| by | after ", told)[0]
