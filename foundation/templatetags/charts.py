"""Bar and line charts as SVG. Widths are percentages, so text keeps its size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django import template

register = template.Library()

TONES = "accent,good,warn,bad,info,neutral"
TOP_MARGIN = 8
AXIS_HEIGHT = 22
MOST_LABELS = 7
CHARACTERS_ON_A_PHONE = 42
WIDEST_BAR = 6.0


@dataclass(frozen=True)
class Label:
    text: str
    x: float = 0
    y: float = 0


@dataclass(frozen=True)
class Mark:
    text: str
    tone: str
    x: float
    left: float
    y: float
    height: float
    previous: tuple[float, float] | None


@dataclass(frozen=True)
class Chart:
    height: int
    bar_width: float
    marks: list[Mark]
    ticks: list[Label]
    labels: list[Label]
    legend: list[tuple[str, str]]
    summary: str

    @property
    def is_crowded(self) -> bool:
        """Whether a narrow chart must drop every other label."""
        return sum(len(label.text) + 1 for label in self.labels) > CHARACTERS_ON_A_PHONE


def axis_top(peak: float) -> float:
    """The smallest round number that holds the peak and halves into a whole number."""
    magnitude = 10 ** math.floor(math.log10(max(peak, 2)))
    steps = (2, 4, 6, 8, 10) if magnitude == 1 else (1, 2, 3, 4, 6, 8, 10)
    return float(next(step * magnitude for step in steps if step * magnitude >= peak))


def lay_out(
    points: Iterable[Sequence[Any]], series: str, tones: str, height: int, *, stacked: bool
) -> Chart:
    rows = [(_caption(label), [float(value) for value in values]) for label, *values in points]
    names, colours = series.split(","), tones.split(",")
    top = axis_top(max(((sum if stacked else max)(values) for _, values in rows), default=0))
    floor = height - AXIS_HEIGHT
    scale = (floor - TOP_MARGIN) / top
    slot = 100 / max(len(rows), 1)
    bar_width = round(min(slot * 0.7, WIDEST_BAR), 2)

    marks = []
    last_point: dict[int, tuple[float, float]] = {}
    for column, (caption, values) in enumerate(rows):
        x = round((column + 0.5) * slot, 2)
        for index, value in enumerate(values):
            y = round(floor - scale * (sum(values[: index + 1]) if stacked else value), 1)
            text = f"{caption}: {value:g} {names[index] if series else ''}".strip()
            left, tone = round(x - bar_width / 2, 2), colours[index % len(colours)]
            marks.append(
                Mark(text, tone, x, left, y, round(value * scale, 1), last_point.get(index))
            )
            last_point[index] = (x, y)

    labels = [
        Label(caption, x=round((column + 0.5) * slot, 2))
        for column, (caption, _) in enumerate(rows)
    ]
    return Chart(
        height=height,
        bar_width=bar_width,
        marks=marks,
        ticks=[
            Label(_short(value), y=round(floor - value * scale, 1)) for value in (0, top / 2, top)
        ],
        labels=labels[:: math.ceil(len(labels) / MOST_LABELS) or 1],
        legend=list(zip(names, colours, strict=False)) if len(names) > 1 else [],
        summary="; ".join(mark.text for mark in marks if mark.height) or "No data",
    )


def _caption(label: object) -> str:
    return f"{label.day} {label:%b}" if isinstance(label, date) else str(label)


def _short(value: float) -> str:
    return f"{value / 1000:g}k" if value >= 1000 else f"{value:g}"


@register.inclusion_tag("components/chart.html")
def bar_chart(
    points: Iterable[Sequence[Any]],
    title: str,
    series: str = "",
    tones: str = TONES,
    height: int = 160,
) -> dict[str, Any]:
    """Each point is `(label, value, ...)`; several values stack."""
    return {
        "chart": lay_out(points, series, tones, height, stacked=True),
        "title": title,
        "bars": True,
    }


@register.inclusion_tag("components/chart.html")
def line_chart(
    points: Iterable[Sequence[Any]],
    title: str,
    series: str = "",
    tones: str = TONES,
    height: int = 160,
) -> dict[str, Any]:
    """Each point is `(label, value, ...)`; several values give several lines."""
    return {
        "chart": lay_out(points, series, tones, height, stacked=False),
        "title": title,
        "bars": False,
    }
