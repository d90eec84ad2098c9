from collections.abc import Iterable
from typing import Annotated, Any
from uuid import UUID

from pydantic import Field

from accounts.actor import Actor
from foundation.durations import Duration
from foundation.schema import Input, Label, Text, parse
from incidents.recall import answer
from incidents.recall.recommendation import Recommendation
from incidents.recall.schemas import RecallRequest, View
from incidents.record.queries import get_incident
from incidents.record.replies import present_incident
from incidents.runbooks.queries import get_runbook
from incidents.runbooks.replies import present_runbook
from incidents.synthesis import digest as digests
from incidents.synthesis import recap as recaps
from memory.access_log import log_delivery
from memory.text.runbooks import THEN, outline_of
from precedent.gateways.mcp.quotes import (
    Json,
    Sheet,
    incident_line,
    quoted,
    runbook_line,
    runbook_part,
    statement_line,
)
from precedent.gateways.mcp.tools import Answer
from precedent_client import phrases, precedents
from precedent_client.addresses import INCIDENT_LABEL, RUNBOOK_LABEL

# How many of a match's lines come ahead of the next match's first.
_LEAD = 3


class Budgeted(Input):
    service: Label = Field("", description="Only this service.")
    max_tokens: Annotated[int, Field(ge=300, le=20_000)] = 1500

    def request(self) -> dict[str, Any]:
        return {name: value for name, value in self if value != "" and name != "max_tokens"}


class RecallArguments(Budgeted):
    query: Text = Field(
        description="The symptom, error text, stack trace or hypothesis; or a label such as INC-7."
    )
    environment: Label = ""
    limit: int = Field(3, ge=1, le=20, description="The most incidents to return.")
    view: View = Field("brief", description="full: every entry, and what the matches share.")


class DigestArguments(Budgeted):
    query: str = Field("", description="A subject, if no service is named.")
    recent: Duration | None = Field(None, description="Such as 30d.")


class RecapArguments(Budgeted):
    recent: Duration = Field("24h", description="Such as 90m, 24h or 7d.")
    open_only: bool = Field(
        False, description="Every open investigation, however old, and no more."
    )


def _deliver(
    actor: Actor,
    recall_id: UUID,
    sheet: Sheet,
    max_tokens: int,
    *,
    found: bool,
    unshown: Iterable[UUID] = (),
) -> Answer:
    text, withheld = sheet.fitted(max_tokens)
    log_delivery(actor, recall_id, text, {*withheld, *unshown})
    return Answer(text, found=found)


def recall(actor: Actor, arguments: RecallArguments) -> Answer:
    """Has this happened before? Call it first when something fails, and again before each new
    hypothesis. Gives earlier incidents with their fix, cause and dead ends, the runbook section
    that fits, and a recommendation: apply_known_fix, review_suggestions or no_match. A label such
    as INC-7 or RB-3 gives that incident or runbook.
    """
    if INCIDENT_LABEL.fullmatch(arguments.query):
        return _whole_incident(actor, arguments)
    if RUNBOOK_LABEL.fullmatch(arguments.query):
        return _whole_runbook(actor, arguments)
    request = parse(RecallRequest, arguments.request())
    found = (answer.recall_briefly if request.view == "brief" else answer.recall)(actor, request)
    reply = found.model_dump(mode="json")
    sheet = Sheet(
        f"recall_id: {found.recall_id}",
        f"{found.recommendation}: {phrases.verdict(reply)}",
        *found.degraded,
    )
    if fix := reply["known_fix"]:
        sheet.add_facts([precedents.as_quoted(fix)])
    if shared := precedents.recurring(reply):
        sheet.section("What the matches share")
        for statement in shared:
            sheet.add(statement_line(statement), memory_ids=statement["memory_ids"][:1])
    for place, (incident, entries) in enumerate(precedents.precedents(reply)):
        heading = (
            incident_line(incident, f"match {incident['score']:.2f}") if incident else "Other facts"
        )
        sheet.section(heading, place * _LEAD)
        sheet.add_facts(entries)
        if incident and (more := incident.get("left_out")):
            sheet.add(
                f"Dead ends and warnings that did not fit: {more}. Recall {incident['label']}."
            )
    for place, match in enumerate(reply["runbooks"]):
        sheet.section(runbook_line(match), (place + 1) * _LEAD - 1)
        sheet.add(*runbook_part(match), memory_ids=[match["id"]])
    if undone := (reply.get("briefing") or {}).get("open_follow_ups"):
        sheet.section(phrases.OPEN_FOLLOW_UPS, 2 * _LEAD)
        for each in undone:
            sheet.add(f"- {quoted(each['text'])} [{each['incident_label']}]")
    if found.service_notes:
        sheet.section(phrases.SERVICE_NOTES, _LEAD + 1)
        sheet.add_facts(reply["service_notes"])
    if found.drafts:
        sheet.section("Drafts that match, which nobody has checked")
        for draft in found.drafts:
            sheet.add(f"- {draft.label} {quoted(draft.title, 200)}")
    elif not (found.incidents or found.memories or found.hidden_match or found.runbooks):
        sheet.add(f"This key belongs to the project {quoted(actor.project.name)}.")
    unshown = {hit.id for hit in found.memories} - sheet.memory_ids
    matched = found.recommendation != Recommendation.NO_MATCH
    return _deliver(
        actor, found.recall_id, sheet, arguments.max_tokens, found=matched, unshown=unshown
    )


def _whole_incident(actor: Actor, arguments: RecallArguments) -> Answer:
    incident = present_incident(get_incident(actor, arguments.query)[0]).model_dump(mode="json")
    sheet = Sheet()
    sheet.section(incident_line(incident, incident["state"]))
    # Asked for by name or not, what was retired is not advice.
    current = [entry for entry in incident["entries"] if entry["state"] in ("current", "draft")]
    if incident["state"] not in ("current", "draft"):
        incident["summary"] = dict.fromkeys(incident["summary"])
    sheet.add_facts(precedents.whole_incident(incident, current), most=arguments.max_tokens * 2)
    return Answer(sheet.fitted(arguments.max_tokens)[0])


def _whole_runbook(actor: Actor, arguments: RecallArguments) -> Answer:
    runbook = get_runbook(actor, arguments.query)
    shown = present_runbook(runbook).model_dump(mode="json")
    sheet = Sheet(runbook_line(shown, shown["state"]))
    outline = outline_of(runbook.fact.text)
    # Asked for by name or not, what was retired is not advice.
    for section in outline.sections if shown["state"] == "current" else ():
        if text := outline.own_text(section):
            heading = quoted(THEN.join(section.path))
            sheet.add(f"- {heading}: {quoted(text, len(text))}", f"- {heading} did not fit.")
    return Answer(sheet.fitted(arguments.max_tokens)[0])


def digest(actor: Actor, arguments: DigestArguments) -> Answer:
    """What an experienced teammate would tell you about a service or subject: causes, fixes,
    gotchas, decisions and dead ends. Call it before changing something unfamiliar.
    """
    found = digests.digest(actor, parse(digests.DigestRequest, arguments.request()))
    about = phrases.counted(found.source_count, "fact")
    sheet = Sheet(f"recall_id: {found.recall_id}", f"{quoted(found.subject, 80)}: {about}.")
    for section in found.model_dump(mode="json")["sections"]:
        sheet.section(section["title"])
        for statement in section["statements"]:
            sheet.add(statement_line(statement), memory_ids=statement["memory_ids"])
    return _deliver(actor, found.recall_id, sheet, arguments.max_tokens, found=bool(found.sections))


def recap(actor: Actor, arguments: RecapArguments) -> Answer:
    """What happened lately, by investigation, open ones first, each with its current hypothesis,
    next step and what is ruled out. Call it to pick up someone's work, or your own.
    """
    found = recaps.recap(actor, parse(recaps.RecapRequest, arguments.request()))
    reply = found.model_dump(mode="json")
    count = phrases.counted(
        len(found.investigations), "open investigation" if arguments.open_only else "investigation"
    )
    period = "" if arguments.open_only else f" in the last {arguments.recent}"
    sheet = Sheet(f"recall_id: {found.recall_id}", f"{count}{period}.")
    for place, item in enumerate(reply["investigations"]):
        holder = [f"with {quoted(item['assignee'])}"] if item["assignee"] else []
        sheet.section(incident_line(item, *holder), place)
        sheet.add_facts(_where_it_stands(item))
    if reply["other_facts"]:
        sheet.section("Other facts", len(found.investigations))
        sheet.add_facts(reply["other_facts"])
    anything = bool(found.investigations or found.other_facts)
    return _deliver(actor, found.recall_id, sheet, arguments.max_tokens, found=anything)


def _where_it_stands(item: Json) -> list[Json]:
    summary = precedents.summary_facts(item, item["recent"])
    typed = (fact for fact in item["recent"] if fact["origin"] != "prose")
    recent = phrases.by_usefulness(precedents.beyond_summary(item, typed))
    if item["status"] not in ("open", "paused"):
        return [*summary, *recent]
    latest = [fact for fact in (item["hypothesis"], item["next_step"]) if fact]
    # An earlier next step has been overtaken.
    return [
        *latest,
        *summary,
        *item["ruled_out"],
        *item["symptoms"],
        *(f for f in recent if f["kind"] != "next_step"),
    ]
