"""Keep the statements of a conversation that carry a lesson."""

from precedent_client.lessons import Listener
from precedent_client.marker import strip_supplied

from .labels import Entry, split_notes


def extract_lessons(messages: list[tuple[str, str]]) -> list[Entry]:
    """Labelled text is taken at its word; the rest is judged by its wording. Chatter gives none."""
    listener = Listener()
    labelled: list[Entry] = []
    for role, content in messages:
        if role in ("system", "developer", "tool"):
            continue
        notes = split_notes(strip_supplied(content), titled=True)
        labelled += notes.entries
        listener.hear("assistant" if role == "assistant" else "user", "\n".join(notes.prose))
    heard = [Entry(lesson.kind, lesson.text, lesson.evidence) for lesson in listener.lessons]
    return list(dict.fromkeys(heard + labelled))
