from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from accounts.actor import Actor
from foundation.errors import Invalid
from foundation.schema import Input, Label, Line, Text, parse
from incidents.closeout import actions
from incidents.closeout.replies import present_closeout
from incidents.closeout.schemas import Action, Closeout
from incidents.record.actions import add_facts_from_text
from incidents.record.actions.entries import add_entries
from incidents.record.actions.file import file_incident
from incidents.record.replies import present_incident, present_memories, present_memory
from incidents.record.schemas import Lessons, NewFacts, NewIncident
from memory.facts.replies import HELD, FactOut, present_facts
from memory.facts.schemas import Evidence, FactEdit, FactText
from memory.facts.topics import Topics
from memory.models import Kind, Verdict
from memory.store.edit import edit_fact
from memory.store.lifecycle import archive_fact
from memory.trace.feedback import NewFeedback, give_feedback_on_all
from precedent.gateways.mcp.quotes import Sheet
from precedent.gateways.mcp.tools import Answer

_RECEIPT_TOKENS = 700
_RECEIPT_QUOTE = 100


class RememberArguments(Input):
    text: Text = Field(
        description="Labels such as 'Hypothesis:' and 'Next step:' split it into facts."
    )
    kind: Kind | None = Field(None, description="With it the text is one fact, unsplit.")
    incident: Label = Field(
        "", description="Add to this one, such as INC-7; NEW opens an investigation."
    )
    service: Label = ""
    topics: Topics = []
    supersedes: UUID | None = Field(None, description="A fact that this one replaces.")


class DeadEnd(Input):
    text: FactText = Field(description="What was suspected or tried.")
    evidence: FactText = Field(description="What showed that it was not that.")


class RuleOutArguments(DeadEnd):
    incident: Label = Field("", description="The open investigation, such as INC-7.")
    symptom: Evidence = Field("", description="If none is open yet: what is wrong. This opens one.")
    service: Label = ""


class CloseOutArguments(Input):
    incident: Label = Field("", description="The investigation to close. Without it, one is filed.")
    title: Line = ""
    service: Label = ""
    symptom: Evidence = Field("", description="What was seen, with the exact error text.")
    root_cause: Evidence = ""
    fix: Evidence = Field("", description="What ended it, with the commit or PR.")
    warning_sign: Evidence = Field("", description="What would show it coming next time.")
    ruled_out: list[DeadEnd] = []
    follow_ups: list[FactText] = Field([], description="What is left to do.")
    worked_again: list[UUID] = Field([], description="Ids of recalled fixes that worked here too.")
    failed: list[UUID] = Field([], description="Ids of recalled fixes that did not.")


class CorrectArguments(Input):
    memory_id: UUID
    reason: Line = Field(min_length=1, description="How you know.")
    text: FactText | None = Field(None, description="The whole corrected fact.")
    retire: bool = Field(False, description="Instead of text: it no longer holds at all.")


class FeedbackArguments(Input):
    memory_ids: list[UUID] = Field(min_length=1, max_length=50)
    verdict: Verdict
    recall_id: UUID | None = Field(None, description="From the result that gave them.")
    reason: Line = ""


def _receipt(outcome: str, facts: Sequence[FactOut], redacted: list[str], *notes: str) -> Answer:
    secrets = [f"Redacted before storage: {', '.join(redacted)}."] if redacted else []
    held = [HELD] if any(fact.held for fact in facts) else []
    sheet = Sheet(outcome, *notes, *secrets, *held)
    sheet.add_facts((fact.model_dump(mode="json") for fact in facts), most=_RECEIPT_QUOTE)
    return Answer(sheet.fitted(_RECEIPT_TOKENS)[0])


def _unless_blank(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}


def remember(actor: Actor, arguments: RememberArguments) -> Answer:
    """Save something a teammate would want to know: a gotcha, constraint or decision, or the
    progress of an investigation. Write it to stand alone, with exact names and values.
    """
    fields = arguments.model_dump(exclude={"incident"}) | {"conversation_id": arguments.incident}
    done = add_facts_from_text(actor, parse(NewFacts, _unless_blank(**fields)))
    facts = present_memories([each.fact for each in done.value.added])
    incident = facts[0].incident if facts else None
    outcome = f"Saved in {incident.label} ({incident.status})." if incident else "Saved."
    return _receipt(done.value.message or outcome, facts, done.redacted)


def rule_out(actor: Actor, arguments: RuleOutArguments) -> Answer:
    """Record a dead end as soon as you have the evidence, so that nobody tries it again."""
    lessons = _unless_blank(
        ruled_out=[arguments.given("text", "evidence")], symptoms=arguments.symptom
    )
    if arguments.incident:
        extended = add_entries(actor, arguments.incident, parse(Lessons, lessons))
        facts = present_facts([each.fact for each in extended.value.added])
        return _receipt(f"Ruled out in {extended.value.incident.label}.", facts, extended.redacted)
    if not arguments.symptom:
        raise Invalid("name the investigation, or give a symptom to open one", field="incident")
    filed = file_incident(
        actor, parse(NewIncident, lessons | _unless_blank(service=arguments.service))
    )
    outcome = f"Opened {filed.value.incident.label}. Pass it as `incident` from now on."
    return _receipt(outcome, present_incident(filed.value.incident).entries, filed.redacted)


def close_out(actor: Actor, arguments: CloseOutArguments) -> Answer:
    """File what you learnt once a failure is fixed, before you finish. If a recalled fix worked,
    name it in worked_again rather than writing it out again.
    """
    verdicts = {
        Action.WORKED_AGAIN: arguments.worked_again,
        Action.FAILED: arguments.failed,
    }
    closeout = _unless_blank(
        **arguments.model_dump(
            include={"incident", "title", "service", "root_cause", "fix", "ruled_out", "follow_ups"}
        ),
        symptoms=arguments.symptom,
        warning_signs=arguments.warning_sign,
        touched=[
            {"memory_id": each, "action": action}
            for action, ids in verdicts.items()
            for each in ids
        ],
    )
    closed = present_closeout(actions.close_out(actor, parse(Closeout, closeout)))
    outcome = f"{closed.incident.label} is {closed.incident.status}."
    return _receipt(
        outcome, closed.incident.entries, closed.redacted, *closed.nudges, *closed.notices
    )


def correct(actor: Actor, arguments: CorrectArguments) -> Answer:
    """Reword or retire a stored fact that you have shown to be wrong or out of date. The old
    wording leaves recall and stays in its history.
    """
    if arguments.retire == (arguments.text is not None):
        raise Invalid("give either the corrected text or retire", field="text")
    if arguments.retire:
        fact = archive_fact(actor, arguments.memory_id, arguments.reason).value
        return _receipt("Retired.", [present_memory(fact)], [])
    done = edit_fact(actor, arguments.memory_id, FactEdit(**arguments.given("text", "reason")))
    return _receipt("Corrected.", [present_memory(done.value)], done.redacted)


def feedback(actor: Actor, arguments: FeedbackArguments) -> Answer:
    """Say that recalled facts were used, helpful or wrong. A person reviews a wrong one."""
    opinion = arguments.model_dump(exclude={"memory_ids"})
    each = (NewFeedback(memory_id=pk, **opinion) for pk in dict.fromkeys(arguments.memory_ids))
    give_feedback_on_all(actor, each)
    return Answer(f"Recorded as {arguments.verdict}.")
