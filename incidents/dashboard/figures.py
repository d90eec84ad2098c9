"""The dashboard's figures, counted in a fixed number of queries."""

from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from pydantic import Field

from accounts.actor import Actor
from foundation.schema import Input, Reply
from incidents.models import FollowUp, Status
from incidents.record.dismissed import dismissed_among
from incidents.record.follow_ups import follow_ups_of
from incidents.record.queries import incidents_of
from incidents.synthesis.patterns.unheeded import Unheeded, unheeded_follow_ups
from memory.facts.queries import facts_of
from memory.models import Access, Finding, Kind, Memory, State
from memory.models.vocabulary import DOCUMENTS
from memory.review.scope import open_findings
from memory.trace.queries import accesses_of

LISTED = 10
TYPING_PAUSE = timedelta(seconds=5)
_ADDING = ("add", "file", "closeout", "attempt", "import")
_CLOSEOUT_KINDS = (Kind.ROOT_CAUSE, Kind.FIX, Kind.WARNING_SIGN)


class Period(Input):
    days: int = Field(30, ge=1, le=365)


class Freshness(Reply):
    """Current facts, prose aside, by when a person last verified them."""

    within_30_days: int
    within_90_days: int
    earlier: int
    never: int
    expired: int


class OpenFindings(Reply):
    contradictions: int
    duplicates: int


class DayOfUse(Reply):
    day: date
    adds: int
    found: int
    found_nothing: int
    findings_still_open: int


class MissedSearch(Reply):
    query: str
    times: int
    last_at: datetime


class MissingCloseout(Reply):
    id: UUID
    number: int
    title: str
    lacks: list[Kind]


class KeyUse(Reply):
    """Without a key, it is a person in the browser."""

    key_id: UUID | None
    name: str
    adds: int
    retrievals: int
    last_at: datetime


class Dashboard(Reply):
    days: int
    freshness: Freshness
    open_findings: OpenFindings
    daily: list[DayOfUse]
    searches: int
    searches_without_match: int
    missed_searches: list[MissedSearch]
    without_closeout_count: int
    without_closeout: list[MissingCloseout]
    open_follow_ups: int
    overdue_follow_ups: int
    unheeded: list[Unheeded] = Field(description="Problems that came back with follow-ups open.")
    keys: list[KeyUse]


_ADD = Q(mode=Access.Mode.WRITE, operation__in=_ADDING)
_SEARCH = Q(mode=Access.Mode.SEARCH)
_MISS = _SEARCH & Q(recommendation="no_match")


def dashboard(actor: Actor, period: Period) -> Dashboard:
    now = timezone.now()
    days = [now.date() - timedelta(days=back) for back in reversed(range(period.days))]
    start = now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(period.days - 1)
    log = _without_keystrokes(accesses_of(actor).filter(at__gte=start))
    findings = open_findings().filter(project=actor.project)
    daily, unfinished = _daily(days, log, findings), _without_closeout(actor)
    missed = log.filter(_MISS).values("query").annotate(times=Count("pk"), last_at=Max("at"))
    return Dashboard(
        days=period.days,
        freshness=_freshness(actor, now),
        open_findings=OpenFindings(
            **findings.aggregate(
                contradictions=Count("pk", filter=Q(type=Finding.Type.CONTRADICTION)),
                duplicates=Count("pk", filter=Q(type=Finding.Type.DUPLICATE)),
            )
        ),
        daily=daily,
        searches=sum(day.found + day.found_nothing for day in daily),
        searches_without_match=sum(day.found_nothing for day in daily),
        missed_searches=[
            MissedSearch(**row) for row in missed.order_by("-times", "-last_at")[:LISTED]
        ],
        without_closeout_count=unfinished.count(),
        without_closeout=[
            MissingCloseout(**row, lacks=[kind for kind in _CLOSEOUT_KINDS if not row[kind]])
            for row in unfinished[:LISTED]
        ],
        **follow_ups_of(actor)
        .filter(status=FollowUp.Status.OPEN)
        .aggregate(
            open_follow_ups=Count("pk"),
            overdue_follow_ups=Count("pk", filter=Q(due__lt=now.date())),
        ),
        unheeded=unheeded_follow_ups(actor),
        keys=_keys(log),
    )


def _without_keystrokes(log: QuerySet[Access]) -> QuerySet[Access]:
    """The home page searches as one types; only the search that one stops at is a question."""
    typed = _SEARCH & Q(channel="web")
    soon_after = Q(at__gt=OuterRef("at"), at__lt=OuterRef("at") + TYPING_PAUSE)
    followed = Exists(log.filter(typed, soon_after, actor_name=OuterRef("actor_name")))
    return log.filter(~typed | ~followed)


def _freshness(actor: Actor, now: datetime) -> Freshness:
    month, quarter = now - timedelta(days=30), now - timedelta(days=90)
    unexpired = Q(expires_at=None) | Q(expires_at__gt=now)
    bands = {
        "within_30_days": Q(verified_at__gte=month) & unexpired,
        "within_90_days": Q(verified_at__gte=quarter, verified_at__lt=month) & unexpired,
        "earlier": Q(verified_at__lt=quarter) & unexpired,
        "never": Q(verified_at=None) & unexpired,
        "expired": Q(expires_at__lte=now),
    }
    facts = facts_of(actor).filter(state=State.CURRENT)
    counts = {name: Count("pk", filter=band) for name, band in bands.items()}
    return Freshness(**facts.exclude(origin__in=DOCUMENTS).aggregate(**counts))


def _daily(days: list[date], log: QuerySet[Access], findings: QuerySet[Finding]) -> list[DayOfUse]:
    counts = {"adds": _ADD, "found": _SEARCH & ~_MISS, "found_nothing": _MISS}
    rows = log.values(day=TruncDate("at")).annotate(
        **{name: Count("pk", filter=which) for name, which in counts.items()}
    )
    use = {row.pop("day"): row for row in rows}
    opened = dict(findings.values_list(TruncDate("opened_at")).annotate(Count("pk")))
    quiet = dict.fromkeys(counts, 0)
    return [
        DayOfUse(day=day, findings_still_open=opened.get(day, 0), **use.get(day, quiet))
        for day in days
    ]


def _without_closeout(actor: Actor) -> QuerySet[Any, Any]:
    """Resolved, with no cause or no fix on record."""
    facts = Memory.objects.filter(
        project=actor.project, state__in=[State.CURRENT, State.SUPERSEDED]
    )
    entries = facts.filter(thread=OuterRef("pk")).exclude(pk__in=dismissed_among(facts))
    has = {kind.value: Exists(entries.filter(kind=kind)) for kind in _CLOSEOUT_KINDS}
    resolved = incidents_of(actor).filter(state=State.CURRENT, status=Status.RESOLVED)
    lacking = resolved.filter(~has[Kind.ROOT_CAUSE] | ~has[Kind.FIX])
    return lacking.order_by("-occurred_at").values("id", "number", "title", **has)


def _keys(log: QuerySet[Access]) -> list[KeyUse]:
    retrieval = _SEARCH | Q(mode=Access.Mode.READ, key__isnull=False)
    rows = (
        log.filter(_ADD | retrieval)
        .values("key_id", "key__name", "actor_name")
        .annotate(adds=Count("pk", filter=_ADD), retrievals=Count("pk", filter=retrieval))
        .annotate(last_at=Max("at"))
    )
    return [KeyUse(**row, name=_caller(row)) for row in rows.order_by("-retrievals", "-adds")]


def _caller(row: dict[str, Any]) -> str:
    key, person = row["key__name"], row["actor_name"]
    return f"{key} ({person})" if key and key != person else str(person)
