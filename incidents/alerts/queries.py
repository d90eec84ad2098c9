"""Alerts as callers see them. Precedents are read as they stand now, not as they were found."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Count, Min, OuterRef, Q, QuerySet

from accounts.actor import Actor
from foundation.lookup import find
from foundation.pagination import Paging
from foundation.schema import Reply
from incidents.alerts.links import AlertLink
from incidents.models import Alert, Firing, Incident, Runbook, Truncation
from incidents.recall.recommendation import Recommendation
from incidents.record.follow_ups import FollowUpOut, still_open
from incidents.record.queries import load_incidents
from incidents.record.replies import IncidentBrief, Presenter
from incidents.runbooks.queries import runbooks_in_force
from incidents.runbooks.replies import RunbookMatch, present_match
from memory.facts.screen import screened
from memory.models import Kind, State

MOST_FIRINGS_SHOWN = 100
MOST_NAMES = 20


class AlertQuery(Paging):
    status: Literal["firing", "resolved"] | None = None


class AlertPrecedent(IncidentBrief):
    score: float
    ruled_out: list[str]
    # Its cause or fix is contradicted by another fact.
    disputed: bool


class AlertOut(Reply):
    id: UUID
    title: str
    status: Literal["firing", "resolved"]
    service: str
    environment: str
    # Its region, cluster and namespace, and its job if it names no service.
    place: dict[str, str]
    severity: str
    is_storm: bool
    started_at: datetime
    resolved_at: datetime | None
    # How many of the senders' alerts were folded into it.
    folded: int
    # Their distinct names, the earliest first.
    names: list[str]
    # How many more a sender left out of its deliveries (`truncatedAlerts`).
    truncated: int
    # Runbooks, then dashboards, then pages at the senders.
    links: list[AlertLink]
    # None until the worker has looked.
    recommendation: Recommendation | None
    known_fix: str | None
    precedents: list[AlertPrecedent]
    runbooks: list[RunbookMatch]
    # From the earlier times that this happened.
    open_follow_ups: list[FollowUpOut]
    incident: IncidentBrief | None
    needs_closeout: bool


class FiringOut(Reply):
    name: str
    text: str
    labels: dict[str, str]
    url: str
    started_at: datetime
    resolved_at: datetime | None

    @property
    def label_pairs(self) -> list[tuple[str, str]]:
        """In a template, `labels.items` would find a label named "items"."""
        return sorted(self.labels.items())


class AlertDetail(AlertOut):
    firings: list[FiringOut]


def alerts_of(actor: Actor) -> QuerySet[Alert]:
    return screened(actor, Alert.objects.filter(project=actor.project), "incident")


def filter_alerts(actor: Actor, query: AlertQuery) -> QuerySet[Alert]:
    alerts = alerts_of(actor)
    if query.status:
        alerts = alerts.filter(resolved_at__isnull=query.status == "firing")
    return alerts.alias(over=Q(resolved_at__isnull=False)).order_by("over", "-changed_at", "id")


def get_alert(actor: Actor, alert_id: UUID) -> AlertDetail:
    alert = find(alerts_of(actor), alert_id, "alert")
    firings = alert.firings.order_by("-started_at", "id")[:MOST_FIRINGS_SHOWN]
    return AlertDetail(
        **vars(present_alerts([alert])[0]), firings=[FiringOut.model_validate(f) for f in firings]
    )


def lacks_closeout(incident: IncidentBrief) -> bool:
    return not (incident.root_cause or incident.fix)


def present_alerts(alerts: Sequence[Alert]) -> list[AlertOut]:
    ids = {UUID(found["id"]) for alert in alerts for found in alert.precedents}
    ids |= {alert.incident_id for alert in alerts if alert.incident_id}
    projects = {alert.project_id for alert in alerts}
    incidents = load_incidents(projects, ids)
    while merged := {i.superseded_by_id for i in incidents.values()} - {None, *incidents}:
        incidents |= load_incidents(projects, [pk for pk in merged if pk])
    presenter = Presenter.of(incidents=list(incidents.values()))
    contents, advice = _contents_of(alerts), _Advice.of(alerts)
    return [_present(a, presenter, contents.get(a.pk, _Contents()), advice) for a in alerts]


class _Advice(NamedTuple):
    """Of what was found for some alerts, the runbooks still in force and follow-ups still open."""

    runbooks: dict[UUID, Runbook]
    follow_ups: list[FollowUpOut]

    @classmethod
    def of(cls, alerts: Sequence[Alert]) -> "_Advice":
        runbook_ids = {found["id"] for alert in alerts for found in alert.runbooks}
        follow_up_ids = {pk for alert in alerts for pk in alert.follow_up_ids}
        return cls(runbooks_in_force().in_bulk(runbook_ids), still_open(follow_up_ids))

    def runbooks_for(self, alert: Alert) -> list[RunbookMatch]:
        return [
            present_match(row, row.fact, tuple(found["path"]), found["score"], found["why"])
            for found in alert.runbooks
            if (row := self.runbooks.get(UUID(found["id"])))
        ]


class _Contents(NamedTuple):
    folded: Sequence[int] = ()
    names: Sequence[str] = ()
    omitted: Sequence[int] = ()


def _contents_of(alerts: Sequence[Alert]) -> dict[UUID, _Contents]:
    firings = Firing.objects.filter(alert=OuterRef("pk"))
    names = firings.values("name").annotate(first=Min("id")).order_by("first").values("name")
    rows = Alert.objects.filter(pk__in=[alert.pk for alert in alerts]).values_list(
        "pk",
        ArraySubquery(firings.values("alert").annotate(folded=Count("id")).values("folded")),
        ArraySubquery(names[:MOST_NAMES]),
        ArraySubquery(Truncation.objects.filter(alert=OuterRef("pk")).values("omitted")),
    )
    return {pk: _Contents(*contents) for pk, *contents in rows}


def _standing(presenter: Presenter, incident_id: UUID | None) -> Incident | None:
    """The incident, or the one that it was merged into, unless it has been retired."""
    incident = presenter.incidents.get(incident_id) if incident_id else None
    if incident and incident.state == State.SUPERSEDED:
        return _standing(presenter, incident.superseded_by_id)
    return incident if incident and incident.state == State.CURRENT else None


def _precedent(
    presenter: Presenter, incident: Incident, found: dict[str, Any], known_fix_id: UUID | None
) -> AlertPrecedent:
    lessons = presenter.lessons(incident.pk)
    fitting = [fact for fact in lessons if str(fact.pk) in found.get("fitting", ())]
    fitting += [
        fact for fact in lessons if fact.pk == known_fix_id and presenter.is_sound_fix(fact)
    ]
    brief = presenter.brief(incident)
    brief.summary = presenter.summary_with(incident.pk, fitting)
    entries = presenter.in_force(incident.pk)
    advice = (fact for fact in entries if fact.kind in (Kind.ROOT_CAUSE, Kind.FIX))
    dead_ends = {f.text: f.evidence for f in entries if f.kind == Kind.RULED_OUT}
    for fix in presenter.failed_fixes(incident.pk):
        dead_ends.setdefault(fix.text, "it was tried and failed")
    return AlertPrecedent(
        **vars(brief),
        score=found["score"],
        ruled_out=[f"{text} ({why})" if why else text for text, why in dead_ends.items()],
        disputed=any(fact.pk in presenter.disputes for fact in advice),
    )


def _holds(precedent: AlertPrecedent, alert: Alert, presenter: Presenter) -> bool:
    """Whether it has the alert's known fix, and that may still be recommended."""
    fixes = (fact for fact in presenter.lessons(precedent.id) if fact.pk == alert.known_fix_id)
    return not precedent.disputed and any(map(presenter.is_sound_fix, fixes))


def _present(alert: Alert, presenter: Presenter, contents: _Contents, advice: _Advice) -> AlertOut:
    own = _standing(presenter, alert.incident_id)
    precedents: dict[UUID, AlertPrecedent] = {}
    for found in alert.precedents:
        incident = _standing(presenter, UUID(found["id"]))
        if incident and incident != own and not incident.restricted:
            precedent = _precedent(presenter, incident, found, alert.known_fix_id)
            precedents.setdefault(incident.pk, precedent)
    holder = next((each for each in precedents.values() if _holds(each, alert, presenter)), None)
    known_fix = holder.summary.fix.text if holder and holder.summary.fix else None
    runbooks, recommendation = advice.runbooks_for(alert), Recommendation.NO_MATCH
    if known_fix:
        recommendation = Recommendation.APPLY_KNOWN_FIX
    elif precedents or runbooks:
        recommendation = Recommendation.REVIEW_SUGGESTIONS
    brief = presenter.brief(own) if own else None
    return AlertOut(
        id=alert.id,
        title=alert.title,
        service=alert.service,
        environment=alert.environment,
        severity=alert.severity,
        is_storm=alert.is_storm,
        started_at=alert.started_at,
        status="resolved" if alert.resolved_at else "firing",
        resolved_at=alert.resolved_at,
        place=alert.place,
        folded=sum(contents.folded),
        names=list(contents.names),
        truncated=sum(contents.omitted),
        links=[AlertLink.model_validate(link) for link in alert.links],
        recommendation=recommendation if alert.symptoms_recalled else None,
        known_fix=known_fix,
        precedents=sorted(precedents.values(), key=lambda each: each is not holder),
        runbooks=runbooks,
        open_follow_ups=[each for each in advice.follow_ups if each.id in alert.follow_up_ids],
        incident=brief,
        needs_closeout=bool(alert.resolved_at and brief and lacks_closeout(brief)),
    )
