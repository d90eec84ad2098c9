"""The entries that the model finds where no label names them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from incidents.extract.length import sentences_if_brief
from incidents.extract.roles.model import RoleModel
from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import Sentence, Span
from incidents.extract.statements import (
    LIKELY,
    MOST_QUOTED,
    Statement,
    belied_by,
    choose,
    quote,
    read_statements,
    words_for,
)
from memory.text.labels import GAP, TypedText
from memory.text.vocabulary import tells_nothing

_CONTEXT = 200
PARTS = {"symptom": Role.SYMPTOM, "root_cause": Role.CAUSE, "fix": Role.REMEDY}
_MOST_DEAD_ENDS = 5
_SURELY_DEAD = 0.6
_LONGEST_REPLY = 120


def read_at_once(model: RoleModel, text: str) -> list[Statement]:
    return read_statements(model, text, sentences_if_brief(text) or [])


def checked(
    model: RoleModel | None, text: str, sentences: Sequence[Sentence], entry: TypedText
) -> TypedText:
    """ "Fix: restarted it, no change" is a dead end, and "Fix: maybe a bigger pool" a next step."""
    start = text.find(entry.text) if entry.kind == "fix" and len(entry.text) <= MOST_QUOTED else -1
    if model is None or start < 0:
        return entry
    end = start + len(entry.text)
    near = [e for e in sentences if e.end > start - _CONTEXT and e.start < end + _CONTEXT]
    read = read_statements(model, text, near)
    role = belied_by([e for e in read if e.sentence.start < end and start < e.sentence.end])
    if role is None:
        return entry
    return replace(entry, kind="ruled_out" if role == Role.FAILED else "next_step", inferred=True)


def infer_entries(
    model: RoleModel | None, text: str, stated: Sequence[TypedText] = ()
) -> list[TypedText]:
    """One symptom, cause and fix, where `stated` has none and the text has one; and dead ends."""
    missing = PARTS.keys() - {entry.kind for entry in stated}
    if model is None or not missing:
        return []
    # A summary or an impact section often goes on to tell the cause and the fix.
    taken = [entry for entry in stated if entry.kind != "symptom"]
    free = [each for each in read_at_once(model, text) if is_free(text, each, taken)]
    return entries_in(model, text, free, missing)


def entries_in(
    model: RoleModel, text: str, statements: Sequence[Statement], kinds: Collection[str] = PARTS
) -> list[TypedText]:
    chosen = {kind: choose(text, statements, role) for kind, role in PARTS.items() if kind in kinds}
    if set(chosen.get("symptom", ())) <= set(chosen.get("root_cause", ())):
        chosen.pop("symptom", None)
    found = [(places, kind, "") for kind, places in chosen.items() if places]
    used = [place for kind in ("root_cause", "fix") for place in chosen.get(kind, ())]
    for place, number in islice(_dead_ends(text, statements, used), _MOST_DEAD_ENDS):
        found.append(
            ([place], "ruled_out", _reply_to(model, text, statements[number : number + 2]))
        )
    return [
        TypedText(kind, quote(text, places), evidence, inferred=True)
        for places, kind, evidence in sorted(found)
    ]


def _dead_ends(
    text: str, statements: Sequence[Statement], used: list[Span]
) -> Iterator[tuple[Span, int]]:
    for number, statement in enumerate(statements):
        for role in (Role.FAILED, Role.RULED_OUT):
            if statement.chance(role) >= _SURELY_DEAD:
                start, end = place = words_for(text, statement, role)
                if all(end <= first or last <= start for first, last in used):
                    used = [*used, place]
                    yield place, number


def _reply_to(model: RoleModel, text: str, statements: Sequence[Statement]) -> str:
    """The next message, if only that shows that a try failed: "restarted it", "no change"."""
    tried, reply = statements[0], statements[-1]
    is_reply = reply is not tried and reply.sentence.speaker and reply.sentence.opens
    words = quote(text, [(reply.sentence.start, reply.sentence.end)])
    if not is_reply or len(words) > _LONGEST_REPLY or tried.chance(Role.FAILED) < _SURELY_DEAD:
        return ""
    alone = read_statements(model, text, [tried.sentence])[0]
    together = read_statements(model, text, [tried.sentence, reply.sentence])[0]
    return words if alone.chance(Role.FAILED) < LIKELY <= together.chance(Role.FAILED) else ""


def is_free(text: str, statement: Statement, taken: Sequence[TypedText]) -> bool:
    sentence = statement.sentence
    said = text[sentence.start : sentence.end]
    label, _, rest = said.partition(":")
    if tells_nothing(rest or label):
        return False
    words, after_label = letters_of(said), letters_of(rest)
    wordings = (letters_of(f"{entry.text} {entry.evidence}") for entry in taken)
    return not any(
        words in wording or (after_label and (after_label in wording or wording in after_label))
        for wording in wordings
    )


def letters_of(text: str) -> str:
    """What stays the same of a text through any change of markup, spacing or case."""
    return re.sub(r"[\W_]+", "", text).casefold()


def letters_of_pieces(quoted: str) -> list[str]:
    return [letters_of(piece) for piece in quoted.split(GAP)]
