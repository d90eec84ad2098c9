"""Where an investigation stands: what the next person needs in order to carry on."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from accounts.actor import Actor
from incidents.models import Incident
from incidents.record.attempt_replies import AttemptOut, present_attempt
from incidents.record.entries import entries_of
from incidents.record.queries import attempts_in, open_alongside, surviving_incident
from incidents.record.replies import IncidentBrief, Presenter, present_briefs
from memory.access_log import log_read
from memory.facts.replies import FactOut
from memory.models import Kind, Memory, State


class Handover(IncidentBrief):
    assignee: str
    outcome: str
    active_at: datetime
    symptoms: list[FactOut]
    # The latest of each; earlier hypotheses that still stand are in `other_hypotheses`.
    hypothesis: FactOut | None
    other_hypotheses: list[FactOut]
    next_step: FactOut | None
    ruled_out: list[FactOut]
    attempts: list[AttemptOut]


class Investigation(Handover):
    # Other open incidents on the service: one of them may be this same outage.
    open_on_service: list[IncidentBrief]


def handovers(incidents: Sequence[Incident], presenter: Presenter) -> list[Handover]:
    tried = attempts_in([incident.pk for incident in incidents]).filter(
        symptom__state=State.CURRENT
    )
    attempts = [present_attempt(attempt) for attempt in tried]
    return [_handover(incident, presenter, attempts) for incident in incidents]


def _handover(incident: Incident, presenter: Presenter, attempts: list[AttemptOut]) -> Handover:
    entries: list[Memory] = presenter.in_force(incident.pk)

    def of(kind: Kind) -> list[FactOut]:
        return [presenter.fact(f) for f in entries if f.kind == kind]

    hypotheses, next_steps = of(Kind.HYPOTHESIS), of(Kind.NEXT_STEP)
    return Handover(
        **vars(presenter.brief(incident)),
        assignee=incident.assignee,
        outcome=incident.outcome,
        active_at=incident.active_at,
        symptoms=of(Kind.SYMPTOM),
        hypothesis=hypotheses[-1] if hypotheses else None,
        other_hypotheses=hypotheses[:-1],
        next_step=next_steps[-1] if next_steps else None,
        ruled_out=of(Kind.RULED_OUT),
        attempts=[attempt for attempt in attempts if attempt.incident_id == incident.pk],
    )


def get_investigation(actor: Actor, incident_id: UUID | str | int) -> Investigation:
    incident = surviving_incident(actor, incident_id)
    log_read(actor, "investigation", entries_of([incident])[incident.pk], threads=[incident.pk])
    return investigation_of(actor, incident)


def investigation_of(actor: Actor, incident: Incident) -> Investigation:
    presenter = Presenter.of(incidents=[incident])
    return Investigation(
        **vars(handovers([incident], presenter)[0]),
        open_on_service=present_briefs(open_alongside(actor, incident)),
    )
