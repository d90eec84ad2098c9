"""What a closeout's author should see before storing it. Nothing here changes a fact."""

from pydantic import Field

from accounts.actor import Actor
from foundation.schema import Reply
from incidents.closeout.actions import incident_to_close, kinds_covered
from incidents.closeout.schemas import Closeout
from incidents.closeout.splitting import SplitEntry, entries_in, shortfalls
from incidents.extract.text import read_remark, read_write_up
from incidents.models import Incident
from incidents.recall.answer import recall
from incidents.recall.replies import IncidentHit
from incidents.recall.schemas import RecallRequest
from incidents.record.entries import entries_of
from incidents.record.reader import model_at_hand
from incidents.record.replies import MemoryOut, nudges_for, present_memories
from incidents.services.queries import STANDING_KINDS, facts_about
from memory.access_log import AUTOMATIC, log_read
from memory.facts.queries import facts_of
from memory.models import Kind, Origin
from memory.text.labels import TypedText

MOST_PRECEDENTS = 3
MOST_STANDING_FACTS = 5
MOST_TO_CHECK = 12
_QUERY_CHARACTERS = 2000
_DESCRIBING = (Kind.SYMPTOM, Kind.ROOT_CAUSE)
_WORTH_CHECKING = (Kind.FIX, Kind.ROOT_CAUSE, Kind.WARNING_SIGN, *STANDING_KINDS)


class Preview(Reply):
    title: str
    entries: list[SplitEntry] = Field(description="The free text, split.")
    precedents: list[IncidentHit]
    facts: list[MemoryOut] = Field(description="Matching facts, and the service's standing ones.")
    to_check: list[MemoryOut] = Field(description="Candidates for `touched`.")
    nudges: list[str]
    notices: list[str] = Field(description="Such as that nothing was split.")


def _split(closeout: Closeout, incident: Incident | None) -> tuple[str, list[SplitEntry]]:
    """The title, and the text as the entries that storing it would make."""
    model = model_at_hand() if closeout.text else None
    if incident:
        return closeout.title or incident.title, entries_in(read_remark(model, closeout.text))
    stated = [TypedText(kind, body.text) for kind, body in closeout.typed_entries()]
    extract = read_write_up(model, closeout.text, titled=bool(closeout.title), stated=stated)
    return closeout.title or extract.title, entries_in(extract)


def preview(actor: Actor, closeout: Closeout) -> Preview:
    incident = incident_to_close(actor, closeout)
    title, entries = _split(closeout, incident)
    own = incident.pk if incident else None
    precedents, fact_ids = [], []
    # Until a restricted incident exists, nothing would hide this search in the trace.
    is_secret = closeout.restricted and not (incident and incident.restricted)
    if not is_secret and (query := _query(title, closeout, entries, incident)):
        reply = recall(actor, RecallRequest(query=query).noted({AUTOMATIC: True}))
        precedents = [hit for hit in reply.incidents if not hit.weak and hit.id != own]
        del precedents[MOST_PRECEDENTS:]
        fact_ids = [hit.id for hit in reply.memories if not hit.weak and hit.incident is None]
    if service := closeout.service or (incident and incident.service and incident.service.name):
        standing = facts_about(actor, service, STANDING_KINDS, MOST_STANDING_FACTS)
        log_read(actor, "closeout", standing)
        fact_ids += [fact.pk for fact in standing if own is None or fact.thread_id != own]

    lessons = [fact for hit in precedents for fact in hit.entries if fact.kind in _WORTH_CHECKING]
    fixes = [fact.id for fact in lessons if fact.kind == Kind.FIX]
    ids = list(dict.fromkeys([*fixes, *fact_ids, *(fact.id for fact in lessons)]))
    rows = facts_of(actor).filter(pk__in=ids).exclude(origin=Origin.PROSE)
    shown = present_memories(sorted(rows, key=lambda fact: ids.index(fact.pk)))
    told = [*(kind for kind, _ in closeout.typed_entries()), *(entry.kind for entry in entries)]
    covered = kinds_covered(closeout, told, incident)
    return Preview(
        title=title,
        entries=entries,
        precedents=precedents,
        facts=[fact for fact in shown if fact.id in fact_ids],
        to_check=shown[:MOST_TO_CHECK],
        nudges=nudges_for(covered),
        notices=shortfalls(closeout.text, entries, has_fix=Kind.FIX in covered),
    )


def _query(
    title: str, closeout: Closeout, entries: list[SplitEntry], incident: Incident | None
) -> str:
    said = [(kind, body.text) for kind, body in closeout.typed_entries()]
    said += [(entry.kind, entry.text) for entry in entries]
    if incident:
        said += [(Kind(fact.kind), fact.text) for fact in entries_of([incident])[incident.pk]]
    lines = [title, *(text for kind, text in said if kind in _DESCRIBING)]
    return "\n".join(lines).strip()[:_QUERY_CHARACTERS]
