"""A fix that has worked three times, drafted as a runbook from its incidents' own words."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet

from accounts.actor import Actor
from foundation.schema import Reply
from incidents.models import Firing, Incident, Runbook
from incidents.record.queries import load_incidents
from incidents.record.replies import Presenter
from incidents.runbooks.queries import runbooks_of
from memory.facts.filters import FactFilter
from memory.facts.queries import matching
from memory.models import Kind, Memory, State
from memory.text.normalise import normalise
from memory.text.titles import title_from

PROVEN_AFTER = 3
_MOST_IN_A_PART = 5


class RunbookOffer(Reply):
    """All but `worked_count` can be sent, as it is or corrected, to make the runbook."""

    fix_id: UUID
    worked_count: int
    title: str
    services: list[str]
    alerts: list[str]
    text: str


def made_from(actor: Actor) -> QuerySet[Runbook]:
    return runbooks_of(actor).exclude(fact__state=State.DELETED).exclude(fix=None)


def proven_fixes(actor: Actor) -> QuerySet[Memory]:
    """Those that no runbook has been made from, the most proven first."""
    fixes = matching(actor, FactFilter(kind=[Kind.FIX])).exclude(thread__restricted=True)
    fixes = fixes.filter(worked_count__gte=PROVEN_AFTER, failed_count__lt=F("worked_count"))
    made = made_from(actor).filter(fix=OuterRef("pk"))
    return fixes.filter(~Exists(made)).order_by("-worked_count", "-occurred_at", "pk")


def present_offers(fixes: Sequence[Memory]) -> list[RunbookOffer]:
    ids = {pk for fix in fixes for pk in (fix.thread_id, *fix.worked_in) if pk}
    incidents = load_incidents({fix.project_id for fix in fixes}, ids)
    presenter = Presenter.of(incidents=list(incidents.values()))
    fired = Firing.objects.filter(alert__incident__in=list(incidents), alert__is_storm=False)
    alerts = sorted(set(fired.values_list("name", "alert__incident")))
    offers = []
    for fix in fixes:
        own = [incidents[pk] for pk in (fix.thread_id, *fix.worked_in) if pk in incidents]
        services = [each.name for each in (fix.service, *(i.service for i in own)) if each]
        names = [name for name, pk in alerts if any(pk == incident.pk for incident in own)]
        offers.append(
            RunbookOffer(
                fix_id=fix.pk,
                worked_count=fix.worked_count,
                title=(own[0].title if own else title_from(fix.text))[:200],
                services=list(dict.fromkeys(services)),
                alerts=list(dict.fromkeys(names))[:_MOST_IN_A_PART],
                text=_draft(fix, own, presenter),
            )
        )
    return offers


def _draft(fix: Memory, incidents: list[Incident], presenter: Presenter) -> str:
    summaries = [presenter.summary(incident.pk) for incident in incidents]
    entries = [fact for incident in incidents for fact in presenter.in_force(incident.pk)]

    def of(*kinds: Kind) -> list[str]:
        told = (fact for fact in entries if fact.kind in kinds)
        return [f"{fact.text} ({fact.evidence})" if fact.evidence else fact.text for fact in told]

    by_day = sorted(incidents, key=lambda incident: incident.occurred_at)
    parts = {
        "Symptoms": _listed([each.symptom.text for each in summaries if each.symptom]),
        "Cause": _listed([each.cause.text for each in summaries if each.cause]),
        "Fix": fix.text,
        "Ruled out": _listed(of(Kind.RULED_OUT)),
        "Warning signs": _listed(of(Kind.WARNING_SIGN, Kind.GOTCHA)),
        "References": _listed([f"{each} ({each.occurred_at:%Y-%m-%d})" for each in by_day]),
    }
    return "\n\n".join(f"## {heading}\n\n{text}" for heading, text in parts.items() if text)


def _listed(texts: list[str]) -> str:
    distinct = list({normalise(text): text for text in texts}.values())[:_MOST_IN_A_PART]
    return "\n".join("- " + text.replace("\n", "\n  ") for text in distinct)
