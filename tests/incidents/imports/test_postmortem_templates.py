import pytest

from tests.incidents.imports.samples import read, texts

LONG_STORY = " ".join(f"Then we checked shelf {number} of the archive." for number in range(150))


def test_a_cause_and_resolution_under_one_heading_are_parted():
    record = read(
        "# Kiosk frozen\n## Root cause and resolution\n"
        "The font cache filled the disk. Nothing could be written. We cleared the cache.\n\n"
        "The kiosk came back at once.",
        "a.md",
    )[1]
    assert texts(record, "root_cause") == [
        "The font cache filled the disk. Nothing could be written."
    ]
    assert texts(record, "fix") == ["We cleared the cache.\n\nThe kiosk came back at once."]


def test_questions_are_headings_and_a_one_line_summary_is_not_the_whole_symptom():
    record = read(
        "Kiosk frozen\n\nTL;DR: A slow morning.\n\nWhat happened?\n\nNo kiosk took a tap.\n\n"
        "What was the root cause?\n\nA full disk.\n\nHow did we fix it?\n\nA larger disk.\n\n"
        "What are we doing to prevent this from happening again?\n\nAn alert on free space."
    )[1]
    assert [(entry.kind, entry.text) for entry in record.entries] == [
        ("symptom", "A slow morning."),
        ("symptom", "No kiosk took a tap."),
        ("root_cause", "A full disk."),
        ("fix", "A larger disk."),
        ("next_step", "An alert on free space."),
    ]


@pytest.mark.parametrize(
    ("before", "kind"), [("", "root_cause"), ("## What went well\nThe pager rang.\n", "gotcha")]
)
def test_what_went_wrong_is_a_lesson_only_beside_what_went_well(before, kind):
    text = f"# Kiosk\n## Trigger\nA deploy.\n{before}## What went wrong\nNobody watched the disk."
    assert "Nobody watched the disk." in texts(read(text, "a.md")[1], kind)


def test_a_heading_straight_after_a_list_ends_it():
    record = read("Kiosk frozen\n\nResolution\n1. Clear the cache\nAction Items\n1. Add an alert")[
        1
    ]
    assert texts(record, "fix") == ["Clear the cache"]
    assert texts(record, "next_step") == ["Add an alert"]


@pytest.mark.parametrize(
    ("heading", "kind"), [("Impact", "symptom"), ("Cause", "root_cause"), ("Recovery", "fix")]
)
def test_no_field_swallows_a_long_document_and_the_rest_is_kept(heading, kind):
    record = read(f"# Archive lost\n## {heading}\n{LONG_STORY}", "a.md")[1]
    told = " ".join(texts(record, kind))
    assert LONG_STORY.startswith(told)
    assert len(LONG_STORY) / 2 < len(told) < len(LONG_STORY) * 3 / 4
    assert "shelf 149" in texts(record, "note")[-1]


def test_front_matter_may_hold_the_facts():
    record = read(
        "---\ntitle: Kiosk frozen\nimpact: high\nsummary: No kiosk took a tap.\n"
        "root_cause: A full disk.\nresolution: More disk.\n---\n## Fix\nWe doubled the disk.",
        "a.md",
    )[1]
    assert [(entry.kind, entry.text) for entry in record.entries] == [
        ("symptom", "No kiosk took a tap."),
        ("root_cause", "A full disk."),
        ("note", "More disk."),
        ("fix", "We doubled the disk."),
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("## Owner: @ops\n# Overview\nNo kiosk took a tap.", "007-kiosk-frozen-again.md"),
        ("import Chart from './chart'\n\n# Kiosk frozen again\nNo taps.", "a.mdx"),
        ("<h1>Kiosk frozen again<span class='mw-editsection'>[edit]</span></h1>No taps.", "a.html"),
    ],
)
def test_what_surrounds_a_title_is_not_taken_for_it(text, name):
    assert read(text, name)[1].title == "Kiosk frozen again"


@pytest.mark.parametrize(
    ("title", "above"),
    [
        ("Kiosk frozen - Acme", "<header><h1>Acme</h1><p>Notes from us all at Acme.</p></header>"),
        ("Acme: Kiosk frozen", "<div id='header'><h1>Acme</h1></div>"),
        ("Acme", "<ul>" + "<li><a href='/docs'>Docs</a></li>" * 20 + "</ul>"),
    ],
    ids=["header", "name first", "menu"],
)
def test_the_site_above_a_post_is_left_out(title, above):
    page = f"<html><title>{title}</title>{above}<h1>Kiosk frozen</h1><h2>Impact</h2>No taps."
    record = read(page)[1]
    assert (record.title, [entry.text for entry in record.entries]) == (
        "Kiosk frozen",
        ["No taps."],
    )


def test_remedial_measures_are_a_fix():
    assert texts(read("# Kiosk\n## Remedial measures\nMore disk.", "a.md")[1], "fix") == [
        "More disk."
    ]


@pytest.mark.parametrize(("first", "day"), [(4, "2024-05-04"), (8, "2024-05-09")])
def test_a_span_of_days_is_dated_by_its_start_unless_it_is_one_night(first, day):
    text = f"# Kiosk\nBetween May {first} and May 9 the kiosks were slow to take a tap."
    assert str(read(text, "2024-05-09-kiosk.md")[1].occurred_at)[:10] == day


def test_a_date_with_non_breaking_hyphens():
    record = read("# Kiosk frozen on 2024\u201105\u201120\nNo taps.", "a.md")[1]
    assert str(record.occurred_at)[:10] == "2024-05-20"
