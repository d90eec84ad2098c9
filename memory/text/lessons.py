"""Keep the statements of a conversation that carry a lesson."""

from .labels import Entry, split_notes


def extract_lessons(messages: list[tuple[str, str]]) -> list[Entry]:
    spoken = (content for role, content in messages if role in ("user", "assistant"))
    return [entry for content in spoken for entry in split_notes(content, titled=True).entries]
