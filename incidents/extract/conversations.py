"""Keep the statements of a conversation that carry a lesson."""

from memory.text.labels import TypedText, split_notes
from precedent_client.lessons import Listener
from precedent_client.marker import strip_supplied


def extract_lessons(messages: list[tuple[str, str]]) -> list[TypedText]:
    """Labelled text is taken at its word; the rest is judged by its wording. Chatter gives none."""
    listener = Listener()
    labelled: list[TypedText] = []
    for role, content in messages:
        if role in ("system", "developer", "tool"):
            continue
        notes = split_notes(strip_supplied(content), titled=True)
        labelled += notes.entries
        listener.hear("assistant" if role == "assistant" else "user", "\n".join(notes.prose))
    heard = [TypedText(lesson.kind, lesson.text, lesson.evidence) for lesson in listener.lessons]
    return list(dict.fromkeys(heard + labelled))
