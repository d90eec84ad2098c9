"""Saves a thread as a closeout.

The form shows what the incident holds, and the reader's picks where it holds nothing. Only what the
person then changes is stored, so that saving again undoes no correction made in the meantime.
"""

import zlib
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from pydantic import BaseModel

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.edits import Clash, StaleEdit
from foundation.schema import parse
from incidents.alerts.actions import investigate, one_of_each
from incidents.alerts.outage import alerts_in, ongoing_investigation
from incidents.closeout.actions import close_out
from incidents.closeout.schemas import Action, Closeout
from incidents.extract.slack_thread import action_items_in, as_text, moment_of
from incidents.models import Firing, Incident, SlackThread, Status
from incidents.record.actions.entries import store_entries
from incidents.record.places import Texts, one_line
from incidents.record.replies import Presenter
from incidents.record.summary import PART_KINDS
from incidents.slack.blocks import MOST_TEXT
from incidents.slack.queries import Subject, subject_of
from incidents.slack.transcript import Transcript, read_transcript
from memory.models import Basis, Kind, Memory, Origin
from memory.store.changes import begin_change
from memory.text.labels import MOST_PROSE
from precedent_client.sentences import cut

TITLE, SERVICE, FOLLOW_UPS = "title", "service", "follow_ups"
# The fields that hold one text each. Dead ends hold one to a line.
SINGLE = (TITLE, SERVICE, Kind.SYMPTOM, Kind.ROOT_CAUSE, Kind.FIX, Kind.WARNING_SIGN)
DEAD_ENDS = Kind.RULED_OUT
# Between a dead end and its evidence.
ARROW = " → "
_MOST_DEAD_ENDS = 30
_REASON = "Corrected in Slack"


class Draft(BaseModel):
    """The form. Slack carries it back, with checksums of what each field was shown with."""

    values: dict[str, str] = {}
    # What the incident held, and what the reader offered.
    was: dict[str, list[int]] = {}
    picked: dict[str, list[int]] = {}


@dataclass(frozen=True)
class Proposal:
    draft: Draft
    # The incident that saving will add to, if any.
    incident: Incident | None
    alert_symptoms: list[str]
    reused_fix: str
    # By field, a pick that was not put in because the incident has that part already.
    passed_over: dict[str, str]


@dataclass(frozen=True)
class Saved:
    incident: Incident
    is_first: bool


def _mark(text: str) -> int:
    return zlib.crc32(one_line(text).encode())


def _line(text: str, evidence: str) -> str:
    return one_line(f"{text}{ARROW}{evidence}" if evidence else text)


class _Record:
    """What the incident holds now, field by field."""

    def __init__(self, actor: Actor, subject: Subject) -> None:
        alert, incident = subject.alert, subject.incident
        self.incident = incident or (ongoing_investigation(actor, alert) if alert else None)
        self.texts: dict[str, str] = {}
        self.facts: dict[str, Memory] = {}
        self.dead_ends: dict[str, Memory] = {}
        self.fixes: list[Memory] = []
        self.reused: list[Memory] = []
        # The alert's own words are what will find this incident when it fires again.
        self.alert_symptoms = [firing.text for firing in one_of_each(alert)] if alert else []
        if self.incident:
            self._read(self.incident)
        elif alert:
            self.texts = {TITLE: alert.title, SERVICE: alert.service}

    def _read(self, incident: Incident) -> None:
        presenter = Presenter.of(incidents=[incident])
        firings = Firing.objects.filter(alert__in=alerts_in(incident.pk))
        fired = set(firings.values_list("text", flat=True).distinct())
        told = [f for f in presenter.in_force(incident.pk) if not presenter.is_dismissed(f)]
        own = [fact for fact in told if fact.thread_id == incident.pk]
        kept = [fact.text for fact in own if fact.kind == Kind.SYMPTOM and fact.text in fired]
        self.alert_symptoms = kept or self.alert_symptoms
        quoted = {pk for _, q in presenter.summary(incident.pk) if q for pk in q.memory_ids}
        for fact in sorted(own, key=lambda fact: fact.pk not in quoted):
            if fact.kind == DEAD_ENDS:
                self.dead_ends[_line(fact.text, fact.evidence)] = fact
            elif fact.kind in SINGLE and fact.basis != Basis.INFERRED and fact.text not in kept:
                self.facts.setdefault(fact.kind, fact)
        self.reused = presenter.reused_fixes(incident.pk)
        self.fixes = [*(fact for fact in told if fact.kind == Kind.FIX), *self.reused]
        self.texts = {name: fact.text for name, fact in self.facts.items()}
        self.texts |= {
            TITLE: incident.title,
            SERVICE: incident.service.name if incident.service else "",
        }

    def marks(self, name: str) -> list[int]:
        return [_mark(text)] if (text := self.texts.get(name)) else []


def propose(actor: Actor, transcript: Transcript) -> Proposal:
    actor.require(Right.WRITE)
    subject = subject_of(actor, transcript.place)
    subject.check_writable()
    record, draft, passed_over = _Record(actor, subject), Draft(), {}
    read = read_transcript(transcript.messages, record.alert_symptoms)
    # What was offered at the last save has been accepted or turned down.
    unsaved = transcript.since(subject.saved_through)
    news = Texts([said.text for said in unsaved])
    picks = [e for e in read.entries if not subject.saved_through or news.places_of(e.text)]
    offered = {entry.kind: entry.text for entry in picks} | {TITLE: read.title}
    for name in SINGLE:
        held, pick = record.texts.get(name, ""), offered.get(name, "")[:MOST_TEXT]
        if len(held) > MOST_TEXT:
            continue  # Slack's box would cut it short.
        is_settled = bool(held or (name == Kind.FIX and record.reused))
        draft.values[name], draft.was[name] = held if is_settled else pick, record.marks(name)
        if pick and not is_settled:
            draft.picked[name] = [_mark(pick)]
        elif pick and name != TITLE and _mark(pick) != _mark(held):
            passed_over[name] = pick
    new = [_line(entry.text, entry.evidence) for entry in picks if entry.kind == DEAD_ENDS]
    lines, room = [], MOST_TEXT
    for line in list(dict.fromkeys([*record.dead_ends, *new]))[:_MOST_DEAD_ENDS]:
        if len(line) < room:
            lines.append(line)
            room -= len(line) + 1
    draft.values[DEAD_ENDS] = "\n".join(lines)
    draft.was[DEAD_ENDS] = [_mark(line) for line in lines if line in record.dead_ends]
    draft.picked[DEAD_ENDS] = [_mark(line) for line in lines if line not in record.dead_ends]
    # These are only added. They are followed up, and changed, on their own page.
    draft.values[FOLLOW_UPS] = "\n".join(map(one_line, action_items_in(unsaved)))
    reused = record.reused[0].text if record.reused else ""
    return Proposal(draft, record.incident, record.alert_symptoms, reused, passed_over)


@dataclass
class _Edits:
    """The person's changes, as the parts of a Closeout."""

    draft: Draft
    record: _Record
    fields: dict[str, Any] = field(default_factory=dict)
    entries: list[dict[str, Any]] = field(default_factory=list)
    touched: list[dict[str, Any]] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)
    # The parts that the person took out, which the reader must not put back.
    rejected: set[str] = field(default_factory=set)
    clashes: list[Clash] = field(default_factory=list)

    def take(self, name: str, typed: str) -> None:
        marks, was = [_mark(typed)] if typed else [], self.draft.was.get(name, [])
        now, picked = self.record.marks(name), self.draft.picked.get(name)
        if not (typed or now) and picked:
            self.rejected.add(name)
        if marks in (was, now) or (now and marks == picked):
            return
        if now != was:
            self.clashes.append(Clash(name, self.record.texts.get(name, ""), typed))
            return
        self.changed.add(name)
        if name in (TITLE, SERVICE):
            self.fields[name] = typed or None
        elif name not in self.record.facts:
            self._add(name, typed, typed)
        elif typed:
            self._touch(self.record.facts[name], Action.CORRECT, typed)
        else:
            self._touch(self.record.facts[name], Action.RETIRE)
            self.rejected.add(name)

    def take_dead_ends(self, typed: str) -> None:
        lines = {_mark(line): line.strip() for line in typed.splitlines() if line.strip()}
        was = self.draft.was.get(DEAD_ENDS, [])
        held = {_mark(line): fact for line, fact in self.record.dead_ends.items()}
        for mark, line in lines.items():
            if mark not in was and mark not in held:
                text, _, evidence = line.partition(ARROW)
                self._add(DEAD_ENDS, line, text, evidence)
        for mark in was:
            if mark not in lines and mark in held:
                self._touch(held[mark], Action.RETIRE)

    def _add(self, kind: str, as_typed: str, text: str, evidence: str = "") -> None:
        is_pick = _mark(as_typed) in self.draft.picked.get(kind, ())
        basis = Basis.CONFIRMED if is_pick else Basis.STATED
        self.entries.append({"kind": kind, "text": text, "evidence": evidence, "basis": basis})

    def _touch(self, fact: Memory, action: Action, text: str | None = None) -> None:
        said = {"action": action, "text": text, "reason": _REASON}
        self.touched.append({"memory_id": fact.pk, "revision": fact.revision, **said})

    def status(self, *, is_first: bool) -> str | None:
        """None leaves it to the closeout. Without news of the fix, a later save moves nothing."""
        incident = self.record.incident
        if Kind.FIX in self.changed & self.rejected and len(self.record.fixes) == 1:
            return Status.CLOSED
        stays = incident and Kind.FIX not in self.changed and not (is_first and incident.is_open)
        return incident.status if incident and stays else None


def save_thread(actor: Actor, transcript: Transcript, permalink: str, draft: Draft) -> Done[Saved]:
    """All of it is stored or none. After `StaleEdit` the draft stands on the colleague's values."""
    actor.require(Right.WRITE)
    place = transcript.place
    subject = subject_of(actor, place)
    subject.check_writable()
    edits, is_first = _edits_in(draft, _Record(actor, subject)), not subject.saved_through
    with transaction.atomic():
        incident = subject.incident or (subject.alert and investigate(actor, subject.alert.pk))
        told = {**edits.fields, "entries": edits.entries, "touched": edits.touched}
        told[FOLLOW_UPS] = list(filter(str.strip, draft.values.get(FOLLOW_UPS, "").splitlines()))
        if incident:
            told["incident"] = incident.label
        else:
            told |= {"conversation_id": place.conversation_id, "occurred_at": moment_of(place.ts)}
        if is_first and incident and incident.source_url not in ("", permalink):
            edits.entries.append({"kind": Kind.NOTE, "text": f"The thread in Slack: {permalink}"})
        elif is_first:
            told["source_url"] = permalink
        closeout = parse(Closeout, told | {"status": edits.status(is_first=is_first)})
        done = close_out(actor, closeout, rejected=edits.rejected & set(PART_KINDS.values()))
        incident = done.value.incident
        news = as_text(transcript.since(subject.saved_through))
        if notes := [Memory(text=piece, origin=Origin.PROSE) for piece in cut(news, MOST_PROSE)]:
            with begin_change(actor, "closeout", change_id=done.change_id) as change:
                store_entries(change, incident, notes, incident.occurred_at)
        through = max(transcript.last_ts, subject.saved_through)
        SlackThread.objects.update_or_create(
            project=actor.project,
            channel=place.channel,
            ts=place.ts,
            defaults={"incident": incident, "saved_through": through},
        )
    redacted = list(dict.fromkeys([*done.redacted, *transcript.redacted]))
    return Done(Saved(incident, is_first), done.change_id, redacted, done.changed or bool(notes))


def _edits_in(draft: Draft, record: _Record) -> _Edits:
    edits = _Edits(draft, record)
    for name in (each for each in SINGLE if each in draft.values):
        edits.take(name, draft.values[name].strip())
    edits.take_dead_ends(draft.values.get(DEAD_ENDS, ""))
    if edits.clashes:
        draft.was |= {clash.name: record.marks(clash.name) for clash in edits.clashes}
        raise StaleEdit(edits.clashes)
    return edits
