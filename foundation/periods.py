"""Counts events by day, month, quarter or year, for a chart."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date, datetime

MOST_BARS = 36
FEWEST_BARS = 6

# Finest first: how to number a day's period, and how to caption that number.
_PERIODS: list[tuple[Callable[[date], int], Callable[[int], str]]] = [
    (date.toordinal, lambda n: f"{date.fromordinal(n).day} {date.fromordinal(n):%b}"),
    (lambda day: day.year * 12 + day.month - 1, lambda n: f"{date(n // 12, n % 12 + 1, 1):%b %Y}"),
    (lambda day: day.year * 4 + (day.month - 1) // 3, lambda n: f"Q{n % 4 + 1} {n // 4}"),
    (lambda day: day.year, str),
]


def count_by_period(moments: Iterable[datetime]) -> list[tuple[str, int]]:
    """`(caption, count)` for every period from the first event to the last, empty ones included."""
    days = sorted(moment.date() for moment in moments)
    if not days:
        return []
    number, caption = next(
        (each for each in _PERIODS if each[0](days[-1]) - each[0](days[0]) < MOST_BARS),
        _PERIODS[-1],
    )
    counts = Counter(map(number, days))
    last = number(days[-1])
    first = min(number(days[0]), last - FEWEST_BARS + 1)
    return [(caption(period), counts[period]) for period in range(first, last + 1)]
