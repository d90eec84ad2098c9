"""Lengths of time as people write them: "1h 20m", "about 2.5 hours", "45 Minuten", "2時間"."""

import re
from datetime import timedelta

_UNITS = {
    "days": r"d|days?|tagen?|tage?|d[íi]as?|jours?|дн(?:я|ей)|день|天|日間?|일",
    "hours": r"h|hrs?|hours?|std|stunden?|horas?|heures?|ч|час(?:а|ов)?|小时|時間|시간",
    "minutes": r"m|mins?|minut(?:e[ns]?|os?)|мин(?:ут[аы]?)?|分钟|分間?|분",
    "seconds": r"s|secs?|seconds?|sekunden?|segundos?|secondes?|сек(?:унд[аы]?)?|秒|초",
}
_UNIT = "|".join(rf"(?P<{unit}>{words})" for unit, words in _UNITS.items())
_AMOUNT = re.compile(
    rf"(?:,| and| und| [ye]| et| и)? ?(?P<number>\d{{1,3}},\d{{3}}|\d{{1,5}}(?:[.,]\d{{1,2}})?) ?"
    rf"(?:{_UNIT})(?![^\W\d])",
    re.I,
)
_ROUGHLY = re.compile(r"[^\d]{0,20}")


def read_duration(text: str) -> timedelta | None:
    """None unless the text opens with one. "1:30" could be hours or minutes, and is none."""
    opening = _ROUGHLY.match(text)
    place, total = opening.end() if opening else 0, timedelta(0)
    while found := _AMOUNT.match(text, place, 100):
        number = re.sub(r",(?=\d{3})", "", found["number"]).replace(",", ".")
        total += timedelta(**{found.lastgroup or "": float(number)})
        place = found.end()
        # The French write 1h30.
        if found["hours"] and (minutes := re.match(r"[0-5]\d\b(?! ?[^\W\d])", text[place:])):
            return total + timedelta(minutes=int(minutes[0]))
    return total or None
