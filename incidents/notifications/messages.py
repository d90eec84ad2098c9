"""Words each notice from what is true when it is sent. None means that nothing is left to say."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import UUID

from accounts.actor import Actor, display_name, system_actor
from accounts.gate.pages import page_address
from foundation.errors import NotFound
from incidents.alerts.queries import (
    AlertOut,
    AlertPrecedent,
    alerts_of,
    lacks_closeout,
    present_alerts,
)
from incidents.models import Delivery, Notice
from incidents.recall.recommendation import Recommendation
from incidents.record.follow_ups import FollowUpOut
from incidents.record.queries import surviving_incident
from incidents.record.replies import present_briefs
from incidents.record.summary import Quote
from incidents.runbooks.markup import Passage, as_passages
from incidents.runbooks.replies import RunbookMatch
from incidents.synthesis.patterns.unheeded import Unheeded, unheeded_follow_ups
from memory.audit.assignments import assigned_items
from memory.facts.replies import HELD
from memory.models import Audit, AuditItem, Basis, KeyChange, State
from memory.review.agents.activity import large_deletions
from precedent_client.phrases import counted
from precedent_client.sentences import shorten

# A whole quote, with its label.
_MOST_LINE = 420
_MOST_LISTED = 3
_VERDICTS = {
    Recommendation.APPLY_KNOWN_FIX: "This has happened before, and a fix is known.",
    Recommendation.REVIEW_SUGGESTIONS: "These earlier incidents may help.",
    Recommendation.NO_MATCH: "No precedent: nothing like this is on record.",
}


@dataclass(frozen=True)
class Section:
    """All plain text. Each channel escapes it in its own way."""

    heading: str
    url: str
    lines: list[str]
    # Of a runbook, after the lines.
    passages: list[Passage] = field(default_factory=list)


@dataclass(frozen=True)
class Message:
    lead: Section
    more: list[Section] = field(default_factory=list)


def compose(delivery: Delivery) -> Message | None:
    actor = system_actor(delivery.destination.project)
    return _COMPOSERS[delivery.notice](actor, delivery.subject_id)


def _section(actor: Actor, heading: str, lines: list[str], page: str, *args: object) -> Section:
    url = page_address(actor, page, *args)
    return Section(shorten(heading, 200), url, [shorten(line, _MOST_LINE) for line in lines])


def _briefing(actor: Actor, alert_id: UUID) -> Message | None:
    for alert in present_alerts(list(alerts_of(actor).filter(pk=alert_id))):
        where = [alert.service, alert.environment]
        where += [*(f"{name} {value}" for name, value in alert.place.items()), alert.severity]
        where += [f"{alert.folded} alerts folded"] if alert.folded > 1 else []
        where += [f"investigation {alert.incident.label}"] if alert.incident else []
        lines = [" · ".join(filter(None, where))] if any(where) else []
        if alert.runbooks and not alert.precedents:
            lines += ["No precedent, but there is a runbook."]
        elif alert.recommendation:
            lines += [_VERDICTS[alert.recommendation]]
        heading = f"{alert.status.capitalize()}: {alert.title}"
        lead = _section(actor, heading, lines, "alert", alert.id)
        precedents = [_precedent(actor, each) for each in alert.precedents]
        advice = [
            *map(runbook_section, alert.runbooks),
            *open_section(actor, alert.open_follow_ups),
        ]
        return Message(lead, [*precedents[:1], *advice, *precedents[1:], *_links(actor, alert)])
    return None


def runbook_section(match: RunbookMatch) -> Section:
    lines = [f"Last reviewed on {match.reviewed_at:%Y-%m-%d}, so check it."] if match.stale else []
    lines += [HELD] if match.held else []
    more = [Passage("There is more: read on before you start.")] if match.is_cut else []
    return Section(shorten(match.place, 200), match.url, lines, [*as_passages(match.text), *more])


def open_section(actor: Actor, follow_ups: list[FollowUpOut]) -> list[Section]:
    heading = f"{counted(len(follow_ups), 'follow-up')} still open from before"
    lines = [each.line for each in follow_ups[:_MOST_LISTED]]
    return [_section(actor, heading, lines, "follow-ups")] if follow_ups else []


def _links(actor: Actor, alert: AlertOut) -> list[Section]:
    """An address that had to be cut would lead nowhere, so it is left to the alert's page."""
    lines = [f"{link.label}: {link.url}" for link in alert.links if link.kind != "source"]
    whole = [line for line in lines if len(line) <= _MOST_LINE][:_MOST_LISTED]
    return [_section(actor, "The alert's links", whole, "alert", alert.id)] if lines else []


def _precedent(actor: Actor, found: AlertPrecedent) -> Section:
    told = {
        "Disputed": "another fact contradicts this cause or fix" if found.disputed else "",
        **_part("Fix", found.summary.fix),
        **_part("Cause", found.summary.cause),
        "Ruled out": "; ".join(found.ruled_out),
        "Warning sign": found.warning_sign,
    }
    heading = f"{found.label} {found.title} ({found.occurred_at:%Y-%m-%d})"
    lines = [f"{label}: {text}" for label, text in told.items() if text]
    return _section(actor, heading, lines, "incident", found.number)


def _part(label: str, quote: Quote | None) -> dict[str, str]:
    """The basis is in the label, which no channel cuts off."""
    if quote is None:
        return {}
    return {label if quote.basis == Basis.STATED else f"{label} ({quote.standing})": quote.text}


def _closeout(actor: Actor, incident_id: UUID) -> Message | None:
    try:
        incident = surviving_incident(actor, incident_id)
    except NotFound:
        return None
    if incident.state != State.CURRENT or not lacks_closeout(present_briefs([incident])[0]):
        return None
    heading = f"Close out {incident.label}: {incident.title}"
    lines = ["It is over. What caused it, what fixed it, and what would show it coming next time?"]
    return Message(_section(actor, heading, lines, "incident-closeout", incident.number))


def _audit(actor: Actor, audit_id: UUID) -> Message | None:
    if not (audit := Audit.objects.filter(project=actor.project, pk=audit_id).first()):
        return None
    waiting = audit.items.filter(outcome=AuditItem.Outcome.PENDING).count()
    problems = [_unheeded(actor, each) for each in unheeded_follow_ups(actor)[:_MOST_LISTED]]
    heading = f"The {audit.opened_at:%B} audit of {actor.project.name}"
    if waiting and not audit.closed_at:
        heading += " is open"
        lines = [f"Facts to confirm, correct or archive: {waiting}.", *_shares(actor, audit)]
    elif problems:
        lines = ["No fact waits to be checked."]
    else:
        return None
    return Message(_section(actor, heading, lines, "audit", audit.pk), problems)


def _unheeded(actor: Actor, problem: Unheeded) -> Section:
    lines = [f"{problem.sentence}.", *(each.line for each in problem.follow_ups[:_MOST_LISTED])]
    return _section(actor, problem.title, lines, "incident", problem.incident_number)


def _assignments(actor: Actor, audit_id: UUID) -> Message | None:
    audit = Audit.objects.filter(project=actor.project, pk=audit_id).first()
    if not (audit and (lines := _shares(actor, audit))):
        return None
    heading = f"Facts were assigned in the {audit.opened_at:%B} audit of {actor.project.name}"
    return Message(_section(actor, heading, lines, "audit", audit.pk))


def _shares(actor: Actor, audit: Audit) -> list[str]:
    items = assigned_items(actor).filter(audit=audit).select_related("assignee")
    shares = Counter(item.assignee for item in items if item.assignee)
    return sorted(f"Assigned to {display_name(user)}: {count}." for user, count in shares.items())


def compose_for_assignee(actor: Actor, audit: Audit, count: int) -> Message:
    heading = f"Your part of the {audit.opened_at:%B} audit of {actor.project.name}"
    lines = [f"Facts for you to confirm, correct or archive: {count}. They are first on the page."]
    return Message(_section(actor, heading, lines, "audit", audit.pk))


def compose_large_deletion(actor: Actor, change_id: UUID) -> Message | None:
    key = KeyChange.objects.filter(pk=change_id).values_list("key", flat=True).first()
    for deletion in large_deletions(actor):
        if deletion.key_id == key:
            facts, project = counted(deletion.removed, "fact"), actor.project.name
            heading = f"The key “{deletion.key_name}” removed {facts} from {project}"
            lines = ["Nothing is lost. A lead can bring them back, or say that it was meant."]
            return Message(_section(actor, heading, lines, "review-agents"))
    return None


def _test(actor: Actor, _: UUID) -> Message:
    lines = [f"This destination works, and gets messages about the project {actor.project.name}."]
    return Message(_section(actor, "A test from Precedent", lines, "destinations"))


_COMPOSERS: dict[str, Callable[[Actor, UUID], Message | None]] = {
    Notice.BRIEFING: _briefing,
    Notice.CLOSEOUT: _closeout,
    Notice.AUDIT: _audit,
    Delivery.ASSIGNMENT: _assignments,
    Delivery.DELETION: compose_large_deletion,
    Delivery.TEST: _test,
    Delivery.UPDATE: _briefing,
}
