from memory.text.labels import split_notes


def title_from(text: str) -> str:
    """The title that an incident gets when this text is all it has."""
    return split_notes(text).title
