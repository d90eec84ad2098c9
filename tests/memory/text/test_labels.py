import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.text.labels import TypedText, advice_in, split_notes
from memory.text.vocabulary import kind_of_heading


def entries(text, **options):
    return [(entry.kind, entry.text) for entry in split_notes(text, **options).entries]


def test_the_untidy_note():
    notes = split_notes(
        "Looking into slow logins. Ruled out: Redis (load normal, no evictions), cert renewal "
        "(not due). Validation is slow in the logs. Suspicion: key rotation?"
    )
    assert notes.title == "Looking into slow logins"
    assert notes.entries == [
        TypedText("ruled_out", "Redis", "load normal, no evictions"),
        TypedText("ruled_out", "cert renewal", "not due"),
        TypedText("hypothesis", "key rotation?"),
    ]
    assert notes.prose == ["Validation is slow in the logs."]


@pytest.mark.parametrize(
    "text",
    [
        "Bug: cart empty Symptoms: 500s Root cause: old key Fix: new key",
        "bug: cart empty symptoms: 500s root cause: old key fix: new key",
        "Fix: new key; Root cause: old key; Symptoms: 500s; Bug: cart empty",
        "Bug: cart empty\r\nSymptoms: 500s\r\nROOT CAUSE: old key\r\nFix - new key\r\n",
        "Bug:cart empty Symptoms:500s Root cause(s):old key Fix:new key",
        "🐛 Bug: cart empty\n⚠️ Symptom 1: 500s\n:mag: Root cause -> old key\n> ✅ Fix: new key",
        "**Bug:** cart empty\n**Symptoms**: 500s\n**Root cause:**\nold key\n\n**Fix** new key",
        "- Bug: cart empty\n- **Symptoms:**\n  - 500s\n- Root cause: old key\n- Fix: new key",
        "\ufeff# cart empty\n\n## Symptoms\n500s\n\n## 2. Cause(s)\n\nold key\n### Fix\nnew key",
        "cart empty\n====\n\nSymptoms\n----\n500s\n\nRoot cause\n\nold key\n\n**Fix**\nnew key",
    ],
)
def test_labels_are_read_however_they_are_written(text):
    notes = split_notes(text)
    assert notes.title == "cart empty"
    assert set(entries(text)) == {
        ("symptom", "500s"),
        ("root_cause", "old key"),
        ("fix", "new key"),
    }
    assert notes.prose == []


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("DNS, TLS, and disk.", [("DNS", ""), ("TLS", ""), ("disk", "")]),
        ("DNS (fast) and disk (1,200 GB free)", [("DNS", "fast"), ("disk", "1,200 GB free")]),
        ("DNS, because lookups were fast", [("DNS", "lookups were fast")]),
        ("DNS - fast, cached; disk - 40% used", [("DNS", "fast, cached"), ("disk", "40% used")]),
        ("DNS. Lookups took 2 ms.", [("DNS", "Lookups took 2 ms.")]),
        ("1) DNS (fast) 2) disk, and 3) CPU", [("DNS", "fast"), ("disk", ""), ("CPU", "")]),
        ("close() (called (twice))", [("close()", "called (twice)")]),
        ("\n- DNS: fast\n- disk, memory and CPU", [("DNS", "fast"), ("disk, memory and CPU", "")]),
    ],
)
def test_ruled_out_items_keep_their_evidence(text, items):
    assert [(e.text, e.evidence) for e in split_notes(f"Ruled out: {text}").entries] == items


def test_a_bug_is_the_symptom_when_there_is_no_other():
    notes = split_notes("Bug: uploads hang. Fix: raise the limit.")
    assert (notes.title, notes.entries[0]) == (
        "uploads hang",
        TypedText("symptom", "uploads hang."),
    )


def test_the_symptom_is_the_title_wherever_it_stands():
    assert split_notes("Fix: raise the limit. Symptoms: uploads hang.").title == "uploads hang"


def test_a_remark_on_a_label_is_kept_and_may_change_its_kind():
    assert entries("Root cause (suspected): a leak. Fix (temporary): restart") == [
        ("hypothesis", "(suspected) a leak."),
        ("fix", "(temporary) restart"),
    ]


def test_a_label_with_nothing_to_tell_is_no_fact():
    notes = split_notes("Bug: uploads hang. Root cause: still unknown. Fix: none yet\n## Fix\nTBD")
    assert notes.entries == [TypedText("symptom", "uploads hang.")]
    assert notes.prose == ["Root cause: still unknown.\n\nFix: none yet\n\nFix: TBD"]


def test_no_line_is_spent_on_a_title_that_will_not_be_used():
    notes = split_notes("Seen on Tuesday.\n\nSymptoms: 500s\nBug: cart empty", titled=True)
    assert notes.prose == ["Seen on Tuesday."]
    assert TypedText("symptom", "cart empty") in notes.entries


@pytest.mark.parametrize(
    "text",
    [
        "We talked about the fix: nobody liked it.",
        'The commit is called "Fix: retry" (Note: unreleased) and `Symptoms: x` is the syntax.',
        "```\nRoot cause: in a code block\n```",
        "Issue 7: see the tracker. bug:42 is related.",
        "prefix: /api and hotfix-branch: main at https://example.com/fix:1",
    ],
)
def test_text_without_labels_stays_whole(text):
    notes = split_notes(text)
    assert (notes.entries, notes.prose) == ([], [text])


def test_a_stack_trace_stays_with_its_symptom():
    trace = (
        "java.lang.IllegalStateException: closed. Fix: reopen\n"
        "\tat com.example.Pool.take(Pool.java:41)\n"
        "Caused by: java.io.IOException: reset"
    )
    assert entries(f"Symptoms: checkout fails\n{trace}\nFix: reconnect") == [
        ("symptom", f"checkout fails\n{trace}"),
        ("fix", "reconnect"),
    ]


def test_steps_are_one_fix_and_other_sections_are_prose():
    notes = split_notes("# T\n## Fix\n1. Drain\n2. Reboot\n## Timeline\n- 09:00 paged")
    assert notes.entries == [TypedText("fix", "1. Drain\n2. Reboot")]
    assert notes.prose == ["## Timeline\n- 09:00 paged"]


@pytest.mark.parametrize(
    "heading", ["# Bug: cart Symptoms: kept", "## Root cause (kept)", "## Impact on kept users"]
)
def test_a_heading_keeps_its_own_words(heading):
    assert "kept" in repr(split_notes(f"{heading}\n\nSome text."))


def test_an_unknown_field_ends_the_list_above_it():
    notes = split_notes("- **Fix**:\n  - rolled back\n- **Owner**:\n  - payments", titled=True)
    assert notes.entries == [TypedText("fix", "rolled back")]


def test_long_text_is_cut_into_storable_pieces():
    notes = split_notes("Plain words here. " * 3000 + "Last.\n\nFix: " + "界" * 40_000, titled=True)
    assert max(map(len, notes.prose)) <= 1500
    assert notes.prose[-1].endswith("Last.")
    assert max(len(entry.text.encode()) for entry in notes.entries) <= 16_000
    assert sum(len(entry.text) for entry in notes.entries) == 40_000


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The outage was caused by an expired certificate.", None),
        ("Restarting the pooler fixed it.", None),
        ("Restarting the pooler did not help.", None),
        ("Checkout returns 502s under load.", None),
        ("We decided to keep sessions in PostgreSQL.", "decision"),
        ("Never run migrations during the billing run.", "constraint"),
        ("The retry backoff is 30 seconds.", None),
    ],
)
def test_wording_marks_advice_and_never_a_cause_or_a_fix(text, kind):
    assert advice_in(text) == kind


@pytest.mark.parametrize(
    "names",
    [
        ("Symptoms", "Root cause", "Fix"),
        ("Fehlerbild", "Ursache", "Lösung"),
        ("Síntomas", "Causa raíz", "Solución aplicada"),
        ("SINTOMA", "CAUSA RAIZ", "CORREÇÃO"),
        ("Symptômes", "Cause racine", "Correctif"),
        ("Симптомы", "Первопричина", "Решение"),
        ("故障现象", "根本原因", "解决办法"),
        ("事象", "発生原因", "暫定対応"),
        ("증상", "근본 원인", "조치 내용"),
    ],
    ids=lambda names: names[0],
)
def test_labels_in_other_languages_with_and_without_colons(names):
    expected = [("symptom", "aa"), ("root_cause", "bb"), ("fix", "cc")]
    for form in (
        "{}: {}",
        "{}\u00a0: {}",
        "{}：{}",
        "【{}】{}",
        "## {}\n{}",
        "{}\n{}",
        "**{}** {}",
    ):
        text = "\n".join(map(form.format, names, ("aa", "bb", "cc")))
        assert entries(text, titled=True) == expected, form


@pytest.mark.parametrize(
    "text", ["Fix: TBD -- maybe a cache", "Cause: Yet to be determined", "Ursache: noch unklar"]
)
def test_a_placeholder_is_no_fact(text):
    assert entries(text) == []


def test_what_only_resembles_a_placeholder_is_a_fact():
    assert entries("Cause: todo-service leaked") == [("root_cause", "todo-service leaked")]


def test_a_review_subheading_ends_the_cause():
    text = "# Cause\nA typo.\n### Things that went poorly\nNobody was paged."
    assert entries(text, titled=True) == [("root_cause", "A typo.")]


def test_headings():
    headings = ["Root cause analysis", "🔧 Resolution and recovery", "Action items:", "Timeline"]
    assert [kind_of_heading(h) for h in headings] == ["root_cause", "fix", "next_step", None]


LAYOUT = [
    *("Fix: ", "Ruled out: ", "Bug: ", "Title: ", "**Symptoms:** ", "## Root cause\n", "# ", "- "),
    *("## Ruled out\n", "1. ", "\n", "\n\n", "```\n", "(", ")", ", ", ". ", ": ", " - ", "    "),
    *("`", '"', "---\n", "**", "?", " because ", "ValueError: ", "\r", "\x0c", "\u2028"),
]


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.lists(st.sampled_from(LAYOUT) | st.none(), max_size=24), st.booleans())
def test_no_word_is_lost(pieces, titled):
    text = "".join(piece or f"word{n}x " for n, piece in enumerate(pieces))
    notes = split_notes(text, titled=titled)
    kept = [*notes.prose, *(f"{entry.text} {entry.evidence}" for entry in notes.entries)]
    kept += [] if titled else [notes.title]
    assert set(re.findall(r"word\d+x", text)) == set(re.findall(r"word\d+x", " ".join(kept)))
    assert all(entry.text.strip() for entry in notes.entries)
