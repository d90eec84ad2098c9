from memory.text.labels import MOST_TITLE, split_notes
from memory.text.normalise import normalise


def title_from(text: str) -> str:
    """The title that an incident gets when this text is all it has."""
    return split_notes(text).title or text[:MOST_TITLE]


def is_title_of(title: str, text: str) -> bool:
    """Whether the title is this text, or was taken from it."""
    title, whole = normalise(title), normalise(text)
    # Splitting is slow, and a bulk deletion asks this of every fact.
    if not title or title.removesuffix("…") not in whole:
        return False
    return title in (whole, normalise(title_from(text)))
