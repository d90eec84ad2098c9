"""Which facts are most likely to mislead, and why. Each signal is one query."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest, Least
from django.template.defaultfilters import pluralize
from django.utils.timesince import timesince

from memory.models import Memory, Origin, Revision, State, Verdict
from memory.models.vocabulary import DOCUMENTS
from memory.review.scope import ADVICE_KINDS, open_findings

STALE_AFTER = timedelta(days=90)
RUNBOOK_STALE_AFTER = timedelta(days=180)
LAST_REVIEW = Greatest("verified_at", "edited_at", "occurred_at")
# For this long a person's word outweighs temporary wording and an open dispute.
VOUCHED_FOR = timedelta(days=25)
OFTEN = 3
# Each signal offers its worst cases only, so that a large project costs no more than a small one.
WORST_PER_SIGNAL = 500
_TEMPORARY = (
    r"\m(freeze|frozen|hot-?fix\w*|temporar\w+|work-?around|stopgap|band-aid|interim|for now"
    r"|for the time being|until further notice|on hold|this (week|sprint|month|quarter)"
    r"|until (we|next|the (\w+ ){1,3}(is|are|lands|ships)"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day))\M"
)


@dataclass(frozen=True)
class Risk:
    code: str
    text: str
    weight: float


Risks = Iterator[tuple[UUID, Risk]]


def assess(facts: QuerySet[Memory], now: datetime) -> dict[UUID, list[Risk]]:
    """The current facts among these that carry a risk; the riskiest first, as are its reasons."""
    checked = Coalesce("verified_at", Least("occurred_at", "recorded_at"))
    facts = facts.filter(state=State.CURRENT).annotate(checked=checked)
    found = defaultdict(list)
    signals = (_expired, _failed, _unhelpful, _disputed, _temporary, _stale, _unused, _unreviewed)
    for signal in signals:
        for fact_id, risk in signal(facts, now):
            found[fact_id].append(risk)
    ranked = sorted(found.items(), key=lambda item: -sum(risk.weight for risk in item[1]))
    return {fact: sorted(risks, key=lambda risk: -risk.weight) for fact, risks in ranked}


def _worst(facts: QuerySet[Memory, Any], order: str, *columns: str) -> QuerySet[Any, Any]:
    return facts.order_by(order, "pk").values_list("pk", *columns)[:WORST_PER_SIGNAL]


def _age(then: datetime, now: datetime) -> str:
    return timesince(then, now, depth=1).replace("\xa0", " ")


def _reach(uses: int) -> float:
    return 5 * math.log2(1 + uses)


def _not_vouched_for(facts: QuerySet[Memory], now: datetime) -> QuerySet[Memory]:
    return facts.exclude(verified_at__gt=now - VOUCHED_FOR)


def _expired(facts: QuerySet[Memory], now: datetime) -> Risks:
    for fact, expiry in _worst(facts.filter(expires_at__lte=now), "-use_count", "expires_at"):
        yield fact, Risk("expired", f"Expired {_age(expiry, now)} ago, and out of recall", 50)


def _failed(facts: QuerySet[Memory], now: datetime) -> Risks:
    when_verified = Revision.objects.filter(memory=OuterRef("pk"), at__lte=OuterRef("verified_at"))
    known = Subquery(when_verified.order_by("-number").values("failed_count")[:1])
    failed = facts.filter(failed_count__gt=0).annotate(new=F("failed_count") - Coalesce(known, 0))
    for fact, times in _worst(failed.filter(Q(new__gt=0)), "-new", "new"):
        text = f"Failed {times} time{pluralize(times)} when reused"
        yield fact, Risk("failed", text, 90 + 5 * times)


def _unhelpful(facts: QuerySet[Memory], now: datetime) -> Risks:
    since = Q(feedback__verdict=Verdict.WRONG, feedback__at__gt=F("checked"))
    reported = facts.filter(since).values("pk").annotate(reports=Count("feedback"))
    for fact, times in _worst(reported, "-reports", "reports"):
        text = f"Reported as wrong or unhelpful {times} time{pluralize(times)}"
        yield fact, Risk("unhelpful", text, 70 + 5 * times)


def _disputed(facts: QuerySet[Memory], now: datetime) -> Risks:
    disputes = open_findings().filter(type="contradiction", doubtful=False)
    sides = Q(pk__in=disputes.values("first")) | Q(pk__in=disputes.values("second"))
    for fact, uses in _worst(_not_vouched_for(facts, now).filter(sides), "-use_count", "use_count"):
        yield fact, Risk("disputed", "Another fact contradicts it", 40 + _reach(uses))


def _temporary(facts: QuerySet[Memory], now: datetime) -> Risks:
    advice = facts.filter(kind__in=ADVICE_KINDS, expires_at=None).exclude(origin__in=DOCUMENTS)
    worded = _not_vouched_for(advice, now).filter(text__iregex=_TEMPORARY)
    for fact, checked, uses in _worst(worded, "-use_count", "checked", "use_count"):
        age = f", and unchecked for {_age(checked, now)}" if (now - checked).days > 0 else ""
        yield fact, Risk("temporary", f"Worded as temporary{age}", 30 + _reach(uses))


def _stale(facts: QuerySet[Memory], now: datetime) -> Risks:
    # What an incident looked like stays true; what to do about it may not.
    advice = facts.filter(Q(thread=None) | Q(kind__in=ADVICE_KINDS))
    advice = advice.exclude(origin=Origin.RUNBOOK)
    stale = advice.filter(Q(checked__lt=now - STALE_AFTER), use_count__gte=OFTEN)
    for fact, checked, uses in _worst(stale, "-use_count", "checked", "use_count"):
        text = f"Recalled {uses} times, yet unverified for {_age(checked, now)}"
        yield fact, Risk("stale", text, 25 + _reach(uses) + min((now - checked).days / 30, 12))


def _unused(facts: QuerySet[Memory], now: datetime) -> Risks:
    written = facts.filter(origin=Origin.WRITTEN, kind__in=ADVICE_KINDS, use_count=0)
    for fact, checked in _worst(
        written.filter(Q(checked__lt=now - STALE_AFTER)), "checked", "checked"
    ):
        yield fact, Risk("unused", f"Never recalled, and unchecked for {_age(checked, now)}", 10)


def _unreviewed(facts: QuerySet[Memory], now: datetime) -> Risks:
    """A runbook is followed to the letter, so it is due a look even if nobody has needed it."""
    runbooks = facts.filter(origin=Origin.RUNBOOK).annotate(seen=LAST_REVIEW)
    stale = runbooks.filter(Q(seen__lt=now - RUNBOOK_STALE_AFTER))
    for fact, seen, uses in _worst(stale, "-use_count", "seen", "use_count"):
        text = f"A runbook that nobody has changed or reviewed for {_age(seen, now)}"
        yield fact, Risk("stale_runbook", text, 20 + _reach(uses) + min((now - seen).days / 90, 8))
