"""Keep the statements of a conversation that carry a lesson."""

from collections.abc import Iterator

from incidents.extract.inference import checked, entries_in, is_free
from incidents.extract.length import MOST_CLAUSES_AT_ONCE, MOST_READ_AT_ONCE
from incidents.extract.roles.model import RoleModel
from incidents.extract.sentences import Sentence, sentences_of_turns
from incidents.extract.statements import read_statements, within_reach
from memory.text.labels import TypedText, advice_in, split_notes
from precedent_client import cues
from precedent_client.marker import strip_supplied

_MOST_ADVICE = 20
_MOST_CHECKED = 20
_MOST_PARTS = 4


def extract_lessons(model: RoleModel | None, messages: list[tuple[str, str]]) -> list[TypedText]:
    """Labelled text is taken at its word, and the model reads the rest. Chatter gives none."""
    turns = [
        (role, strip_supplied(content))
        for role, content in messages
        if role not in ("system", "developer", "tool")
    ]
    text, sentences = sentences_of_turns(turns)
    labelled = [entry for _, words in turns for entry in split_notes(words, titled=True).entries]
    labelled[:_MOST_CHECKED] = [
        checked(model, text, sentences, e) for e in labelled[:_MOST_CHECKED]
    ]
    stated = {entry.kind for entry in labelled} - {"ruled_out"}
    inferred = list(_inferred(model, text, sentences, labelled)) if model else []
    if not _is_debugging([*inferred, *labelled]):
        inferred = list(filter(_says_so_itself, inferred))
    inferred = [entry for entry in inferred if entry.kind not in stated]
    said = (" ".join(text[s.start : s.end].split()) for s in sentences if s.shape != "code")
    advice = [
        TypedText(kind, words, inferred=True)
        for words in (said if cues.is_technical(text) else ())
        if (kind := advice_in(words))
        and not any(words in entry.text or entry.text in words for entry in (*inferred, *labelled))
    ]
    return list(dict.fromkeys([*inferred, *advice[:_MOST_ADVICE], *labelled]))


def _inferred(
    model: RoleModel, text: str, sentences: list[Sentence], labelled: list[TypedText]
) -> Iterator[TypedText]:
    """Of a very long conversation, the opening and the end: the complaint, and what came of it."""
    parts = []
    while sentences:
        reach = sentences[0].start + MOST_READ_AT_ONCE
        near = [each for each in sentences[:MOST_CLAUSES_AT_ONCE] if each.start < reach]
        parts.append(within_reach(near, MOST_CLAUSES_AT_ONCE))
        sentences = sentences[max(len(parts[-1]), 1) :]
    for part in parts[:1] + parts[1:][1 - _MOST_PARTS :]:
        read = read_statements(model, text, part)
        yield from entries_in(model, text, [each for each in read if is_free(text, each, labelled)])


def _is_debugging(entries: list[TypedText]) -> bool:
    """The model takes any text for an incident's, and "added the toggle" for its remedy."""
    kinds = {e.kind for e in entries if not (e.kind == "symptom" and cues.is_wish(e.text))}
    return len(kinds & {"symptom", "root_cause", "fix", "ruled_out"}) > 1


def _says_so_itself(entry: TypedText) -> bool:
    return cues.is_technical(entry.text) and cues.kind_of_sentence(entry.text) == entry.kind
