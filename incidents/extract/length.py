"""How much is read while its writer waits."""

from incidents.extract.sentences import Sentence, sentences_of

# About two seconds' work. A longer text is stored as it is, and summarised in the background.
MOST_READ_AT_ONCE = 16_000
MOST_CLAUSES_AT_ONCE = 600


def sentences_if_brief(text: str) -> list[Sentence] | None:
    if len(text) > MOST_READ_AT_ONCE:
        return None
    sentences = sentences_of(text)
    clauses = sum(len(each.clauses) for each in sentences)
    return sentences if clauses <= MOST_CLAUSES_AT_ONCE else None


def is_too_long(text: str) -> bool:
    """Whether reading it would keep its writer waiting."""
    return sentences_if_brief(text) is None
