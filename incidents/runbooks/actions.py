"""Writes and edits runbooks. They are archived, deleted, restored and verified as facts are."""

from datetime import datetime
from typing import Any

from django.db.models import Max

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Invalid
from incidents.models import Runbook
from incidents.runbooks.queries import RunbookName, find_runbook
from incidents.runbooks.schemas import NewRunbook, RunbookEdit
from memory.facts.screen import check_stays_within
from memory.facts.services import ensure_service
from memory.models import Memory, Origin
from memory.store.changes import Change, begin_change
from memory.store.edit import check_revision, refuse_if_replaced, revise
from memory.store.trust import reusable_fix
from memory.text.runbooks import outline_of, titled

OPERATION = "runbook"
_TIES = ("services", "alerts", "source_url")


def write_runbook(actor: Actor, new: NewRunbook) -> Done[Runbook]:
    with begin_change(actor, OPERATION) as change:
        return change.done(store_runbook(change, new))


def store_runbook(change: Change, new: NewRunbook, reviewed_at: datetime | None = None) -> Runbook:
    actor = change.actor
    fact = Memory(text=_whole(new.title, new.text), origin=Origin.RUNBOOK, topics=new.topics)
    fact.occurred_at = min(reviewed_at or change.at, change.at)
    fact.service = next((ensure_service(actor.project, name) for name in new.services), None)
    change.save(fact)
    last = Runbook.objects.filter(project=actor.project).aggregate(last=Max("number"))["last"]
    # Outside the journal: a number, once given, may have been said aloud or linked to.
    runbook = Runbook.objects.create(project=actor.project, fact=fact, number=(last or 0) + 1)
    if fix := reusable_fix(actor, new.fix_id) if new.fix_id else None:
        check_stays_within(fix, None)
    set_ties(change, runbook, new.given(*_TIES) | {"fix_id": fix and fix.pk})
    return runbook


def edit_runbook(actor: Actor, name: RunbookName, edit: RunbookEdit) -> Done[Runbook]:
    with begin_change(actor, OPERATION, edit.reason) as change:
        runbook = find_runbook(actor, name)
        check_revision(runbook.fact.revision, edit.revision, "runbook")
        store_edit(change, runbook, edit)
        return change.done(runbook)


def store_edit(change: Change, runbook: Runbook, edit: RunbookEdit) -> None:
    fact, given = runbook.fact, edit.given()
    refuse_if_replaced(fact)
    if given.get("title") == "":
        raise Invalid("a runbook needs one", field="title")
    outline = outline_of(fact.text)
    values = edit.given("topics")
    if edit.title or edit.text is not None:
        text = outline.body if edit.text is None else edit.text
        opening = outline_of(text).title if text.startswith("# ") and not edit.title else ""
        values["text"] = _whole(edit.title or opening or outline.title, text)
    if "services" in given:
        project = change.actor.project
        values["service"] = next((ensure_service(project, name) for name in edit.services), None)
    ties = edit.given(*_TIES)
    retied = {name: value for name, value in ties.items() if getattr(runbook, name) != value}
    if retied and fact.verified_at and change.actor.is_agent:
        # They say where it applies, so it is held; the reason tells the lead what changed.
        told = [_in_words(name, value) for name, value in retied.items()]
        change = change.because("; ".join(filter(None, [change.reason, *told])))
        values |= {"verified_at": None, "verified_by": ""}
    if values := {name: value for name, value in values.items() if getattr(fact, name) != value}:
        revise(change, fact, values | ({"edited_at": change.at} if "text" in values else {}))
    elif retied:
        change.save(fact)  # A new revision, by which a stale edit of the ties is refused too.
    set_ties(change, runbook, ties)


def _in_words(tie: str, value: list[str] | str) -> str:
    listed = value if isinstance(value, str) else ", ".join(value)
    return f"{tie.replace('_', ' ').capitalize()} set to {listed or 'none'}"


def set_ties(change: Change, runbook: Runbook, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(runbook, name, value)
    row = {name: getattr(runbook, name) for name in Runbook.JOURNAL.values}
    if change.save_row(Runbook, {"fact_id": runbook.pk}, row):
        change.facts.setdefault(runbook.pk, runbook.fact.revision)  # For the trace.


def _whole(title: str, text: str) -> str:
    text = text.replace("\r\n", "\n").strip("\n").rstrip()
    outline = outline_of(text)
    if text.startswith("# ") and title in ("", outline.title):
        title, text = outline.title, outline.body
    if not title:
        raise Invalid("give one, or open the text with a line such as “# Disk full”", field="title")
    if not text.strip():
        raise Invalid("a runbook needs its steps", field="text")
    return titled(title, text)
