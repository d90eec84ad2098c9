"""Keeps a brief reply to 2 kB a match. What matters least is cut first, from the last match up."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_core import to_json

from incidents.recall.excerpts import Excerpt
from incidents.recall.fact_gists import FactGist
from incidents.recall.gists import (
    FactGistHit,
    IncidentGist,
    IncidentGistHit,
    MatchGist,
    RecallGist,
    SearchGist,
    SearchGistHit,
)
from incidents.record.summary import Quote, Summary, within_limit
from memory.facts.replies import Dispute

BYTES_PER_MATCH = 2000
_FEWEST_MATCHES = 5
_STEPS_BEFORE_NOTES_GO = 2
# Of the first runbook. Those of a second go with the notes.
_STEPS_BEFORE_STEPS_GO = 4
_SHORTEST = 12  # characters


@dataclass(frozen=True)
class _Room:
    """In bytes of JSON, since a character takes up to six; and how many asides of each sort."""

    fix: int
    cause: int
    symptom: int
    matched: int
    title: int
    aside: int
    asides: int


_WHOLE = 2400
_ROOMS = (
    _Room(_WHOLE, _WHOLE, _WHOLE, 1200, 600, 400, 3),
    _Room(_WHOLE, _WHOLE, 240, 400, 200, 160, 3),
    _Room(1200, 1200, 140, 240, 160, 100, 2),
    _Room(420, 420, 100, 160, 120, 80, 1),
    _Room(420, 240, 60, 100, 80, 60, 1),
    _Room(240, 160, 60, 80, 80, 60, 0),
    _Room(120, 80, 40, 40, 40, 40, 0),
)
Match = IncidentGistHit | FactGistHit


def fit_recall(reply: RecallGist) -> None:
    """Facts outside the incidents share their room, and the last go if even so nothing fits."""
    most = _budget(len(reply.incidents) or len(reply.memories))
    matches: list[Match] = [*reply.incidents, *reply.memories]
    matches.sort(key=lambda match: -match.score)
    excess = _fit(reply, matches, most)
    while excess > 0 and len(reply.memories) > 1:
        excess -= len(to_json(reply.memories.pop()))


def fit_search(reply: SearchGist) -> None:
    _fit(reply, reply.results, _budget(len(reply.results)))


def _budget(matches: int) -> int:
    return BYTES_PER_MATCH * max(matches, _FEWEST_MATCHES)


def _fit(reply: RecallGist | SearchGist, matches: Sequence[Match], most: int) -> int:
    """Returns the bytes that are still too many."""
    for draft in reply.drafts:
        draft.title = _cut(draft.title, _ROOMS[3].title)
    if reply.known_fix:
        reply.known_fix.evidence = _cut(reply.known_fix.evidence, _ROOMS[1].aside)
    for match in matches:
        _shrink(match, _ROOMS[0], keeps_fix=True)
    for note in reply.service_notes:
        _shrink_fact(note, _ROOMS[2])
    leading = _leading(reply, matches)
    excess = len(to_json(reply)) - most
    # The first match is what gets read, so it stays two steps behind the others.
    for step in range(1, len(_ROOMS) + 2):
        while excess > 0 and step > _STEPS_BEFORE_NOTES_GO and reply.service_notes:
            excess -= len(to_json(reply.service_notes.pop()))
        for runbook in reply.runbooks[step <= _STEPS_BEFORE_STEPS_GO :]:
            if excess > 0 and step > _STEPS_BEFORE_NOTES_GO:
                excess -= len(to_json(runbook.text)) - len('""')
                runbook.text, runbook.is_cut = "", True
        for match in reversed(matches):
            if excess <= 0:
                return excess
            room = _ROOMS[min(max(step - 2 * (match is leading), 0), len(_ROOMS) - 1)]
            before = len(to_json(match))
            _shrink(match, room, keeps_fix=match is leading)
            excess -= before - len(to_json(match))
    return excess


def _leading(reply: RecallGist | SearchGist, matches: Sequence[Match]) -> Match | None:
    """The first to show the known fix, or else the best."""
    for match in matches if reply.known_fix else ():
        incident = _incident_of(match)
        fix = incident and incident.summary.fix
        if fix and reply.known_fix and reply.known_fix.id in fix.memory_ids:
            return match
    return next(iter(matches), None)


def _incident_of(match: Match) -> IncidentGist | None:
    if isinstance(match, SearchGistHit):
        return match.incident
    return match if isinstance(match, IncidentGist) else None


def _shrink(match: MatchGist, room: _Room, *, keeps_fix: bool) -> None:
    """Nested replies are replaced and not altered, since several matches may share one."""
    match.why = _cut(match.why, room.title)
    if isinstance(match, FactGist):
        _shrink_fact(match, room)
    if isinstance(match, IncidentGistHit):
        match.matched = match.matched and _cut_excerpt(match.matched, room.matched, room)
        _shrink_incident(match, room, keeps_fix)
    if isinstance(match, SearchGistHit) and match.incident:
        match.incident = match.incident.model_copy()
        _shrink_incident(match.incident, room, keeps_fix)


def _shrink_fact(gist: FactGist, room: _Room) -> None:
    gist.memory = _cut(gist.memory, room.matched)
    gist.evidence = _cut(gist.evidence, room.aside)
    gist.disputes = [_cut_dispute(each, room) for each in gist.disputes]


def _shrink_incident(gist: IncidentGist, room: _Room, keeps_fix: bool) -> None:
    gist.title = _cut(gist.title, room.title)
    gist.summary = Summary(
        symptom=_cut_quote(gist.summary.symptom, room.symptom),
        cause=_cut_quote(gist.summary.cause, room.cause),
        fix=gist.summary.fix if keeps_fix else _cut_quote(gist.summary.fix, room.fix),
    )
    gist.disputes = [_cut_dispute(each, room) for each in gist.disputes]
    gist.left_out += len(gist.dead_ends[room.asides :]) + len(gist.warning_signs[room.asides :])
    gist.dead_ends, gist.warning_signs = (
        [_cut_excerpt(each, room.aside, room) for each in asides[: room.asides]]
        for asides in (gist.dead_ends, gist.warning_signs)
    )


def _cut_quote(quote: Quote | None, most: int) -> Quote | None:
    return quote and quote.model_copy(update={"text": _cut(quote.text, most)})


def _cut_excerpt(excerpt: Excerpt, most: int, room: _Room) -> Excerpt:
    cut = {"text": _cut(excerpt.text, most), "evidence": _cut(excerpt.evidence, room.aside)}
    return excerpt.model_copy(update=cut)


def _cut_dispute(dispute: Dispute, room: _Room) -> Dispute:
    cut = {"memory": _cut(dispute.memory, room.aside), "reason": _cut(dispute.reason, room.aside)}
    return dispute.model_copy(update=cut)


def _cut(text: str, most: int) -> str:
    text = within_limit(text, most)
    while (size := len(to_json(text))) > most + 2 and len(text) > _SHORTEST:
        text = within_limit(text, max(len(text) * most // size, _SHORTEST))
    return text
