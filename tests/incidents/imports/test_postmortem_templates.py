import pytest

from tests.incidents.imports.samples import read, texts

LONG_STORY = " ".join(f"Then we checked shelf {number} of the archive." for number in range(150))


@pytest.mark.parametrize(
    "names",
    [
        ("Was ist passiert?", "Ursachenanalyse", "Sofortmaßnahmen", "Datum", "5. März 2024"),
        ("Qué pasó", "Causa", "Cómo se resolvió", "Fecha", "5 de marzo de 2024"),
        ("RESUMO", "Causa raiz", "Correção", "Data", "5 de março de 2024"),
        ("Résumé", "Origine de la panne", "Actions menées", "Date ", "5 mars 2024"),
        ("Что случилось", "Причины", "Как исправили", "Дата", "5 марта 2024 г."),
        ("一、问题描述", "二、问题定位", "三、处理方法", "日期", "于2024年3月5日"),
        ("概要", "障害の原因", "対応内容", "発生日", "2024年3月5日"),
        ("장애 내용", "원인 분석", "복구 과정", "일시", "2024년 3월 5일"),
    ],
    ids=["de", "es", "pt", "fr", "ru", "zh", "ja", "ko"],
)
def test_headings_and_dates_in_other_languages(names):
    *parts, label, day = names
    for form, name in (("## {}\n{}", "a.md"), ("**{}:** {}", "a.md"), ("{}\n{}", "a.txt")):
        body = "\n\n".join(map(form.format, parts, ("aa.", "bb.", "cc.")))
        record = read(f"Kiosk\n=====\n\n{label}: {day}\n\n{body}", name)[1]
        told = [texts(record, kind) for kind in ("symptom", "root_cause", "fix")]
        assert (told, str(record.occurred_at)[:10]) == ([["aa."], ["bb."], ["cc."]], "2024-03-05")


def test_review_subheadings_end_the_cause_and_before_the_fix_is_no_fix():
    record = read(
        "# Kiosk\n# Root cause\nA full disk.\n### Things that went poorly\nNo alert.\n"
        "# Resulting actions\nMore disk.\n# Numbers\n## Before the fix\nNo taps.",
        "a.md",
    )[1]
    assert (texts(record, "root_cause"), texts(record, "fix")) == (["A full disk."], ["More disk."])


@pytest.mark.parametrize(
    "words",
    [
        *("TBD -- perhaps a cache", "Yet to be determined", "Por determinar", "{{ fix }}"),
        *("Describe the steps that restored service.", "What did we do to stop it?"),
    ],
)
def test_a_placeholder_or_an_instruction_is_no_fix(words):
    record = read(f"# Kiosk\n## Cause\nList calls hang.\n## Resolution\n{words}", "a.md")[1]
    assert (texts(record, "root_cause"), texts(record, "fix")) == (["List calls hang."], [])
    assert (record.status, words in record.write_up) == ("closed", False)


@pytest.mark.parametrize(
    "text",
    [
        "# Incident on 2024-03-05\n**Identified**:\n\nVia User\n\n## Impact\nNo kiosk took a tap.",
        "# 2024-03-05\n## Summary\nOn 5 March 2024, no kiosk took a tap. It was slow.",
        "# KIOSK_REPORT.md\n## No kiosk took a tap\n## Cause\nA full disk.",
        "Ann Lee  10:02 AM\nno kiosk took a tap\nBo  10:03 AM\nlooking\nAnn Lee  10:09 AM\nthanks",
        "[3/5/24, 10:02] ann: No kiosk took a tap\n[3/5/24, 10:03] bo: ok\n[3/5/24, 10:04] ann: ta",
    ],
    ids=["date", "bare date", "file name", "slack", "stamps with commas"],
)
def test_a_title_that_says_nothing_gives_way(text):
    name = "a.md" if text.startswith("#") else "a.txt"
    assert read(text, name)[1].title.capitalize() == "No kiosk took a tap"


@pytest.mark.parametrize(
    ("text", "service"),
    [
        ("**Service:** kiosk-api, badges", "kiosk-api"),
        ("## Affected services\nPhase 1:\n- rotate keys", ""),
        ("**Services:** All of them", ""),
        ("## Resolution\n### Services\nRestarted", ""),
    ],
)
def test_only_a_name_is_a_service(text, service):
    assert read(f"# Kiosk frozen\n{text}", "a.md")[1].service == service


@pytest.mark.parametrize(
    ("text", "began", "ended", "duration"),
    [
        (
            "- First detected 2024-03-05 10:43\n- Resolved 2024-03-06 11:38",
            "05 10:43",
            "06 11:38",
            "",
        ),
        ("**Start:** 11:30 pm UTC\n\n**End:** 00:15", "05 23:30", "06 00:15", ""),
        ("Start time: 10:00 CET\n\nDuration: about 1h 20m", "05 09:00", "05 10:20", ""),
        (
            "| Resolved at | 12:00 |\n|-|-|\n| Time to resolve | 45 min |",
            "05 11:15",
            "05 12:00",
            "",
        ),
        (
            "## Timeline\nAll times in PST\n- 09:10 Paged\n- 09:50 Incident resolved.",
            *("05 17:10", "05 17:50", ""),
        ),
        ("Beginn: 08:00\n\nDauer: 2,5 Stunden", "05 08:00", "05 10:30", ""),
        ("Duration: 45 minutes", None, None, "45 minutes"),
        ("Start: 20:00 PST\n\nEnd: 21:00 PST", None, None, "60 minutes"),
    ],
    ids=range(8),
)
def test_the_end_or_the_duration(text, began, ended, duration):
    timing = read(f"# Kiosk frozen on 2024-03-05\n\n{text}", "a.md")[1].timing
    stamps = [moment and f"{moment:%d %H:%M}" for moment in (timing.began, timing.ended)]
    assert (*stamps, timing.duration) == (began, ended, duration)


def test_a_time_to_detect_is_no_duration():
    text = "# Kiosk frozen on 2024-03-05\n- Time to detection: 5 minutes\n- Time to recovery: ?"
    assert read(text, "a.md")[1].timing is None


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
