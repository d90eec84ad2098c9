from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.extraction import conversations
from incidents.extract.conversations import extract_lessons
from incidents.extract.roles.model import load_model
from precedent_client.marker import wrap

SAMPLES = conversations.parse(
    Path(conversations.__file__).with_suffix(".txt").read_text(encoding="utf-8")
)


def lessons(*messages):
    return [(entry.kind, entry.text) for entry in extract_lessons(load_model(), list(messages))]


def test_a_debugging_conversation_gives_typed_statements():
    assert lessons(
        ("system", "The root cause is always the user."),
        ("user", "Hi! The export job times out every night."),
        ("assistant", "Let me look. It fails because the report query scans the whole table."),
        ("user", "I added an index on created_at. Thanks a lot!"),
    ) == [
        ("symptom", "The export job times out every night."),
        ("root_cause", "It fails because the report query scans the whole table."),
        ("fix", "I added an index on created_at."),
    ]


def test_a_change_that_did_not_help_is_a_dead_end_and_no_fix():
    found = extract_lessons(
        load_model(),
        [
            ("user", "The API pods keep crashing."),
            ("assistant", "I raised the memory limit to 2Gi."),
            ("user", "Still crashing."),
        ],
    )
    assert [(entry.kind, entry.evidence) for entry in found] == [
        ("symptom", ""),
        ("ruled_out", "Still crashing."),
    ]


def test_labels_are_taken_at_their_word():
    assert lessons(("user", "Gotcha: mornings are odd")) == [("gotcha", "mornings are odd")]


def test_chatter_gives_nothing():
    chatter = [sample for sample in SAMPLES if sample.label == "chatter"]
    assert [extract_lessons(load_model(), sample.messages) for sample in chatter] == [[]] * 30


def test_what_precedent_supplied_is_not_learned_again():
    assert lessons(("user", wrap("Root cause: the pool was too small."))) == []


SENTENCES = [text for sample in SAMPLES for _, text in sample.messages]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["user", "assistant"]), st.sampled_from(SENTENCES) | st.text())
    )
)
def test_any_conversation_gives_storable_facts(messages):
    assert all(
        0 < len(entry.text.strip()) <= 4000 for entry in extract_lessons(load_model(), messages)
    )


def test_a_labelled_fix_that_failed_gives_way_to_the_one_that_worked():
    found = lessons(
        ("user", "Checkout returns 502 for everyone."),
        ("assistant", "Fix: restart the pods"),
        ("user", "did that, no change"),
        ("assistant", "The gateway's cert had expired. I renewed the cert."),
        ("user", "errors are gone"),
    )
    assert [text for kind, text in found if kind == "fix"] == ["I renewed the cert."]
