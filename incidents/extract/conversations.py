"""Keep the statements of a conversation that carry a lesson."""

from collections.abc import Iterator

from incidents.extract.inference import MOST_READ_AT_ONCE, entries_in
from incidents.extract.roles.model import RoleModel
from incidents.extract.sentences import Sentence, sentences_of_turns
from incidents.extract.statements import read_statements
from memory.text.labels import TypedText, advice_in, split_notes
from precedent_client.marker import strip_supplied

_MOST_ADVICE = 20
_MOST_READ = 4 * MOST_READ_AT_ONCE


def extract_lessons(model: RoleModel | None, messages: list[tuple[str, str]]) -> list[TypedText]:
    """Labelled text is taken at its word, and the model reads the rest. Chatter gives none."""
    labelled: list[TypedText] = []
    turns = []
    for role, content in messages:
        if role in ("system", "developer", "tool"):
            continue
        notes = split_notes(strip_supplied(content), titled=True)
        labelled += notes.entries
        turns.append((role, "\n".join(notes.prose)))
    text, sentences = sentences_of_turns(turns)
    inferred = list(_inferred(model, text, sentences)) if model else []
    stated = {entry.kind for entry in labelled} - {"ruled_out"}
    inferred = [entry for entry in inferred if entry.kind not in stated]
    said = (
        " ".join(text[each.start : each.end].split()) for each in sentences if each.shape != "code"
    )
    advice = [
        TypedText(kind, words, inferred=True)
        for words in said
        if (kind := advice_in(words)) and not any(words in entry.text for entry in inferred)
    ]
    return list(dict.fromkeys([*inferred, *advice[:_MOST_ADVICE], *labelled]))


def _inferred(model: RoleModel, text: str, sentences: list[Sentence]) -> Iterator[TypedText]:
    """Of a very long conversation, the opening and the end: the complaint, and what came of it."""
    reach = _MOST_READ // 2
    read = [each for each in sentences if not reach < each.start < len(text) - reach]
    while read:
        part = [each for each in read if each.start < read[0].start + MOST_READ_AT_ONCE]
        yield from entries_in(model, text, read_statements(model, text, part))
        read = read[len(part) :]
