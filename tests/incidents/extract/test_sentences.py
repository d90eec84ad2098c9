import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from incidents.extract.chat import is_chat
from incidents.extract.sentences import sentences_of


def said(text):
    return [text[each.start : each.end] for each in sentences_of(text)]


@pytest.mark.parametrize(
    "shape",
    [
        "{name}  10:0{n} AM\n{words}",
        "{name}\n  10:0{n}\n{words}\n:eyes:\n2",
        "{name} — Today at 10:0{n}\n{words}",
        "{name} — 03/04/2024 10:0{n}\r\n{words}\r",
        "[10:0{n} AM] {name}\n{words}\n",
        "{name} added a comment - 03/Mar/24 10:0{n}\n{words}",
        "[10:0{n}] <{name}> {words}",
        "10:0{n} {name}: {words}",
        "{name} (10:0{n}): {words}",
        "**{name}** {words}",
        "{name} : {words}",
    ],
)
def test_speakers_and_times_are_not_what_was_said(shape):
    turns = [("ana", "exports hang"), ("Bo", "back up at 17:38"), ("ana", "thanks")]
    text = "\n".join(shape.format(name=a, words=b, n=n) for n, (a, b) in enumerate(turns))
    assert is_chat(text)
    assert (
        list(zip([each.speaker for each in sentences_of(text)], said(text), strict=True)) == turns
    )


@pytest.mark.parametrize(
    "text",
    [
        "Owner: payments\nStatus: open\nTicket: OPS-4",
        "Symptom: 500s\nFix: restart\nSymptom: 502s\nFix: roll back",
        "10:02 restarted nginx\n10:09 rolled back\n10:15 all clear",
        "rolled back 10:02\nwatching it\nall clear 10:15",
        "2024-03-02 10:02:11 ERROR pool: exhausted\n2024-03-02 10:02:12 ERROR pool: exhausted",
    ],
)
def test_forms_timelines_and_logs_are_no_chat(text):
    assert not is_chat(text)


def test_wrapped_prose_is_joined_and_jottings_are_not():
    prose = "The nightly export held its lock on the orders table for\nnine hours. We ended it."
    assert said(prose) == [prose.removesuffix(" We ended it."), "We ended it."]
    jottings = ["nightly export held its lock on the orders table for nine hours", "ended it"]
    assert said("\n".join(jottings)) == jottings


def test_a_timeline_entry_is_without_its_bullet_and_time():
    text = (
        "- **06:10 UTC** - The check fails.\n| 2024-08-19 | 06:40 | DNS switched |\n3. 09:05 Fine"
    )
    assert [words.strip(" |") for words in said(text)] == [
        "The check fails.",
        "DNS switched",
        "Fine",
    ]


def test_sentences_end_in_any_script_but_not_in_code_or_abbreviations():
    text = "证书过期了。已经更新。 Ran `a. b` (e.g. twice. Or so) on v1.2 today. Done"
    assert said(text) == [
        "证书过期了。",
        "已经更新。",
        "Ran `a. b` (e.g. twice. Or so) on v1.2 today.",
        "Done",
    ]


PIECES = ["\n", "\n\n", "\r\n", ". ", ", ", "- ", "## ", "```\n", "ana: ", "10:02 ", "(", ")", "**"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=30).map("".join))
def test_clauses_lie_in_order_within_their_sentences(text):
    end = 0
    for sentence in sentences_of(text):
        assert sentence.clauses
        for first, last in sentence.clauses:
            assert max(end, sentence.start) <= first < last <= sentence.end
            end = last
        assert re.search(r"\S", text[sentence.start : sentence.end])
