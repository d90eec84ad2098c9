import re
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from foundation.durations import Duration, parse_duration

read = TypeAdapter(Duration).validate_python


@pytest.mark.parametrize(
    ("written", "shown", "hours"),
    [
        ("1h30m", "1h30m", 1.5),
        ("1 week", "1 week", 168),
        (" 2 Days ", "2 days", 48),
        ("1h 30min", "1 hour 30 minutes", 1.5),
        ("1.5 hrs", "1.5 hours", 1.5),
        ("24H", "24 hours", 24),
        ("a month", "1 month", 720),
        ("last week", "1 week", 168),
        ("the past two days, and 10 hours", "2 days 10 hours", 58),
        ("1y", "1 year", 8760),
    ],
)
def test_a_duration_as_people_write_it(written, shown, hours):
    assert read(written) == shown == read(shown)
    assert parse_duration(shown) == timedelta(hours=hours)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.from_regex(r"(([0-9]{1,4})([smhdw])){1,5}", fullmatch=True))
def test_every_short_form_of_the_first_release_means_what_it_did(written):
    seconds = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
    total = sum(int(count) * seconds[unit] for count, unit in re.findall(r"(\d+)(\D)", written))
    assert read(written) == written
    assert parse_duration(written) == timedelta(seconds=total)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        *((each, "such as 90m") for each in ("soon", "7", "h", "-1d", "1,5h", "1 week 2", "٣d")),
        ("1d " * 40, "such as 90m"),
        ("3M", "minutes or months"),
        ("9" * 90 + "y", "at most 990 years"),
    ],
)
def test_what_is_no_duration_is_refused_in_words(api, written, reason):
    refusal = api.get("/api/v1/recap/", recent=written, status=400)
    assert refusal["field"] == "recent" and reason in refusal["detail"]


def test_recap_and_lists_take_words(lead):
    assert lead.get("/api/v1/recap/", recent="a week")["text"].endswith("in the last 1 week.")
    lead.add("The pool was resized")
    lead.add("The pool was made", occurred_at="2020-01-01")

    page = lead.browser.get("/p/shop/recap/", {"recent": "1 week"}).text

    assert "was resized" in page and "was made" not in page and "pattern=" not in page
    assert lead.get("/list", recent="2 days")["count"] == 1
    assert lead.get("/list", recent="990 years", as_of="1000-01-01")["count"] == 0
