import pytest

from incidents.extract.roles.model import HEAD_FILE
from incidents.extract.statements import MOST_QUOTED, read_statements
from incidents.extract.text import read_remark, read_write_up
from training.reader.measure import measure
from training.reader.texts import held_out

THREAD = """ana  10:02 AM
invoice downloads are timing out for everyone
bo  10:05 AM
restarted the pdf workers
ana  10:09 AM
no change, still timing out
bo  10:20 AM
found it, the scratch volume is full because the cleanup cron was disabled
bo  10:24 AM
deleted the old temp files and turned the cron back on
ana  10:26 AM
downloads work again, thanks"""


def by_kind(extract):
    return {entry.kind: entry.text for entry in extract.entries}


def test_a_thread_gives_its_parts_and_stays_whole(role_model):
    extract = read_write_up(role_model, THREAD, titled=False)
    assert extract.title == "invoice downloads are timing out for everyone"
    parts = by_kind(extract)
    assert parts["fix"] == "deleted the old temp files and turned the cron back on"
    assert "the scratch volume is full" in parts["root_cause"]
    assert parts["ruled_out"] == "restarted the pdf workers"
    assert all(entry.inferred for entry in extract.entries)
    assert extract.prose == [THREAD]


def test_the_next_message_decides_whether_an_action_worked(role_model):
    opening = "ana: checkout is throwing 502s\nbo: restarted the gateway pods\nana: "
    worked, failed = (
        by_kind(read_write_up(role_model, opening + result, titled=False))
        for result in ("that did it, errors are gone", "no change, still 502s")
    )
    assert worked["fix"] == failed["ruled_out"] == "restarted the gateway pods"
    assert "fix" not in failed


def test_without_a_model_nothing_is_lost_and_no_speaker_is_the_title():
    extract = read_write_up(None, THREAD, titled=False)
    assert (extract.entries, extract.prose) == ([], [THREAD])
    assert extract.title == "invoice downloads are timing out for everyone"


def test_one_line_may_tell_the_whole_story(role_model):
    parts = by_kind(
        read_remark(role_model, "504s were caused by a missing index, fixed by adding it")
    )
    assert parts["root_cause"] == "504s were caused by a missing index"
    assert parts["fix"].endswith("fixed by adding it")


def test_a_rule_with_its_reason_stays_one_fact(role_model):
    rule = (
        "Never edit an applied migration; the checksum mismatch stops every new pod from starting."
    )
    assert [entry.text for entry in read_remark(role_model, rule).entries] == [rule]


def test_the_fix_leaves_out_what_failed_in_the_same_sentence(role_model):
    text = (
        "search was slow, flushed the cache with no effect, then rebuilt the index and it recovered"
    )
    fix = by_kind(read_write_up(role_model, text, titled=False))["fix"]
    assert "rebuilt the index" in fix
    assert "flushed" not in fix


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The outage was caused by an expired certificate.", "root_cause"),
        ("Restarting the pooler fixed it.", "fix"),
        ("Restarting the pooler did not help.", "ruled_out"),
        ("restarted the pods, no change", "ruled_out"),
        ("Checkout returns 502s under load.", "symptom"),
        ("We decided to keep sessions in PostgreSQL.", "decision"),
        ("Never run migrations during the billing run.", "constraint"),
        ("The retry backoff is 30 seconds.", "note"),
        ("the fix is probably a bigger pool", "note"),
    ],
)
def test_one_statement_is_one_fact_of_its_kind(role_model, text, kind):
    assert [(e.kind, e.text) for e in read_remark(role_model, text).entries] == [(kind, text)]


def test_a_label_is_taken_at_its_word_and_the_model_adds_only_what_is_missing(role_model):
    text = "Uploads hang at 99%. It was caused by a full scratch disk. Fix: see the runbook"
    entries = read_write_up(role_model, text, titled=False).entries
    assert [(e.text, e.inferred) for e in entries if e.kind == "fix"] == [
        ("see the runbook", False)
    ]
    causes = [(e.text, e.inferred) for e in entries if e.kind == "root_cause"]
    assert causes == [("It was caused by a full scratch disk.", True)]


def test_a_sentence_without_end_is_quoted_within_the_limit(role_model):
    queues = ", ".join(f"orders-{number}" for number in range(90))
    text = f"Orders were stuck. We fixed it by raising the limits of these queues: {queues}"
    extract = read_write_up(role_model, text, titled=True)
    assert 0 < len(by_kind(extract)["fix"]) <= MOST_QUOTED


def test_the_shipped_weights_read_texts_that_they_never_saw(role_model):
    texts = held_out("test")[::2]
    figures = measure((each, read_statements(role_model, each.text)) for each in texts)
    assert figures["cause"] >= 0.75
    assert figures["fix"] >= 0.8
    assert figures["fix precision"] >= 0.85
    assert HEAD_FILE.stat().st_size < 10_000_000


def test_a_command_is_quoted_to_its_last_character(role_model):
    text = "Builds fail because the cache is corrupt. Fixed it by running rm -rf /tmp/cache/*"
    assert by_kind(read_remark(role_model, text))["fix"].endswith("rm -rf /tmp/cache/*")


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("restarted the pods, no change", "ruled_out"),
        ("the fix is probably to raise the memory limit", "next_step"),
        ("raise the memory limit to 2Gi", "fix"),
    ],
)
def test_a_label_does_not_make_a_failure_or_a_guess_a_fix(role_model, words, kind):
    extract = read_remark(role_model, f"Symptom: pods crash\nFix: {words}")
    assert by_kind(extract) == {"symptom": "pods crash", kind: words}


def test_labels_count_around_a_pasted_chat_and_not_within_it(role_model):
    chat = THREAD.replace("restarted the", "fix: restart the")
    text = f"Invoices time out\n\nThread from #ops below.\n\n{chat}\n\nWarning sign: disk alerts"
    extract = read_write_up(role_model, text, titled=False)
    assert [e.text for e in extract.entries if not e.inferred] == ["disk alerts"]
    assert "deleted the old temp files" in by_kind(extract)["fix"]
    assert (extract.title, extract.prose[-1]) == ("Invoices time out", chat)


@pytest.mark.parametrize(
    "lines", ["10:02 UTC: alert fired\n10:05 UTC: paged", "Service: api\nNode: a\nNode: b"]
)
def test_a_labelled_note_with_times_or_fields_is_no_chat(lines):
    text = f"Symptom: 502s\n{lines}\nRoot cause: expired cert\nFix: renew it"
    parts = by_kind(read_write_up(None, text, titled=True))
    assert (parts["root_cause"], parts["fix"]) == ("expired cert", "renew it")


def test_a_long_list_is_stored_without_keeping_its_writer_waiting():
    class Unwanted:
        def chances(self, text, sentences):
            raise AssertionError("The model was asked")

    text = "\n".join(f"web{number}" for number in range(1800))
    assert "\n".join(read_write_up(Unwanted(), text, titled=True).prose) == text
