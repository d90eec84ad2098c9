"""Terms, passages and the cleaning of queries: plain functions, tried on tables of text."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.search.ranking.passages import LONGEST_PASSAGE, cut_passages, embedding_text
from memory.search.ranking.query import LONGEST_EMBEDDED, prepare_query
from memory.search.ranking.reasons import excerpt, explain, shared_words
from memory.search.ranking.tokens import tokenise

VOCABULARY = Counter(tokenise("Prometheus and Postgres keep restarting; the grade is upset") * 3)


def shared(query, text):
    return prepare_query(query, {}).terms.keys() & tokenise(text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("429", "a burst of 429s"),
        ("URISyntaxException", "java.net.URISyntaxException: illegal character"),
        ("syntax", "URISyntaxException"),
        ("kubeproxy", "kube-proxy restarted"),
        ("MAX_POLL_RECORDS", "max.poll.records"),
        ("1.28", "upgraded to v1.28.4"),
        ("rebalancing", "the group rebalanced"),
        ("cafe", "Café"),
        ("ＥＴＣＤ", "etcd"),
        ("连接超时", "数据库连接超时了"),
        ("通知", "プッシュ通知が届かない"),
        ("ошибка", "Ошибка записи"),
        ("9f1c22ab07de", "reverted in 9f1c22ab07de"),
        ("10.0.4.17", "host 10.0.4.17 is gone"),
        ("bad gateway", "nginx answered 502"),
        ("it can't be reached", "the host was unreachable"),
        ("somebody switched it off", "an unplanned shutdown"),
        ("database", "Postgres"),
    ],
)
def test_a_query_meets_the_text(query, text):
    assert shared(query, text)


@pytest.mark.parametrize(
    ("query", "text"), [("mysql", "Postgres"), ("429", "503"), ("of the", "one of the best")]
)
def test_a_query_does_not_meet_the_text(query, text):
    assert not shared(query, text)


def test_two_occurrences_of_one_error_are_one_query():
    line = "{} pod api-{} at {} request {}: upstream said 503, exit code 137"
    first = line.format("2026-03-04T10:02:11.412Z", "7d9c8b6f55-x2kqp", "10.0.4.17", "9f1c22ab07de")
    second = line.format("Dec  2 08:47:19", "5b7f6d9c48-tn8wz", "10.3.9.2", "0aa1f2c3d4e5")
    assert prepare_query(first, {}) == prepare_query(second, {})
    assert {"503", "137"} <= prepare_query(first, {}).terms.keys()


def test_a_stack_trace_keeps_its_message_and_the_applications_frames():
    library = '  File "/usr/lib/python3/site-packages/django/core.py", line 4, in inner\n    go()\n'
    own = '  File "/srv/shop/cart.py", line 88, in total\n'
    trace = f"Traceback (most recent call last):\n{library * 30}{own}KeyError: 'currency'"
    query = prepare_query(trace, {})
    assert query.text == "KeyError: 'currency'"
    assert 0 < query.terms["cart"] < query.terms["currenc"]
    assert "django" not in query.terms


def test_the_error_at_the_end_of_a_long_log_is_what_the_model_reads():
    routine = "".join(f"INFO served page {chr(97 + n % 26) * (n % 40)}\n" for n in range(1500))
    query = prepare_query(f"{routine}ERROR ledger is out of balance", {})
    assert query.text == "ERROR ledger is out of balance"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("promethues keeps restartng", "prometheus keeps restarting"),
        ("postgers is dwon", "postgres is down"),
        ("gradle upsert crawls", "gradle upsert crawls"),
        ("see /etc/promethues", "see /etc/promethues"),
    ],
)
def test_slips_are_repaired_and_other_words_are_not(typed, read):
    assert prepare_query(typed, VOCABULARY).text == read


def test_the_reason_names_shared_words_rewordings_and_repairs():
    query = prepare_query("promethues gives bad gateway", VOCABULARY)
    held = tokenise("Prometheus answered 502")
    assert explain(query, held, shared_words(query, held), 1.5) == (
        "Similar in meaning; shares “prometheus”; has “bad gateway” in other words; "
        "read “promethues” as “prometheus”."
    )
    assert explain(query, [], [], float("nan")) == "Only loosely related."


def test_an_excerpt_begins_at_the_sentence_that_matched():
    filler = "All went as planned. " * 25
    assert excerpt(f"{filler}Then HAProxy reloaded. {filler}", ["haproxy"]).startswith("Then HAP")
    assert excerpt(filler, ["absent"]).startswith("All went")


def test_passages_end_with_sentences_and_are_read_under_the_title():
    sentences = [f"Step {number} of the rollout went as planned." for number in range(40)]
    passages = cut_passages(" ".join(sentences))
    assert " ".join(passages) == " ".join(sentences)
    assert len(passages) > 1
    assert all(passage.endswith("planned.") for passage in passages)
    assert embedding_text("Slow logins", "See [it](https://x.example/1)").startswith(
        "Slow logins\n"
    )


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text(st.sampled_from("aZ09 \n\t.-_:'#*`é连。") | st.characters(), max_size=60),
    st.integers(1, 40),
)
def test_any_text_gives_usable_terms_and_passages(piece, repeats):
    text = piece * repeats
    assert all(term.split() == [term] for term in tokenise(text))
    passages = cut_passages(text)
    assert all(0 < len(passage) <= LONGEST_PASSAGE for passage in passages)
    assert [c for c in "".join(passages) if c.isalnum()] == [c for c in text if c.isalnum()]
    assert len(prepare_query(text, VOCABULARY).text) <= LONGEST_EMBEDDED
