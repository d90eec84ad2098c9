"""Which facts are compared with which."""

import hashlib

from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from memory.facts.filters import SCOPE_IDS
from memory.models import Finding, Kind, Memory, Origin, State
from memory.models.vocabulary import DOCUMENTS
from memory.text.normalise import fingerprint

LONGEST_COMPARED = 500
# Two incidents may have the same symptom or different causes; only these outlast an incident.
STANDING_KINDS = (Kind.GOTCHA, Kind.CONSTRAINT, Kind.DECISION, Kind.NOTE)
ADVICE_KINDS = (*STANDING_KINDS, Kind.FIX, Kind.WARNING_SIGN)


def in_force(prefix: str = "") -> Q:
    """Current, unexpired, and in no restricted incident: everyone sees what review finds."""
    expiry = Q(**{f"{prefix}expires_at": None}) | Q(**{f"{prefix}expires_at__gt": timezone.now()})
    return (
        Q(**{f"{prefix}state": State.CURRENT})
        & expiry
        & ~Q(**{f"{prefix}thread__restricted": True})
    )


def comparable_facts() -> QuerySet[Memory]:
    """Short statements in force. Of an attempt that is only a fix that worked."""
    return (
        Memory.objects.filter(in_force())
        .alias(length=Length("text"))
        .filter(length__lte=LONGEST_COMPARED)
        .exclude(kind__in=[Kind.HYPOTHESIS, Kind.NEXT_STEP])
        .exclude(origin__in=DOCUMENTS)
        .exclude(Q(origin=Origin.ATTEMPT) & ~Q(kind=Kind.FIX))
        .select_related("thread")
        .defer("thread__filed_text")
    )


def peers_of(fact: Memory) -> QuerySet[Memory]:
    """The facts in its scope that it could repeat or contradict."""
    scope = {name: getattr(fact, name) for name in ("project_id", *SCOPE_IDS)}
    peers = comparable_facts().filter(**scope).exclude(pk=fact.pk)
    if fact.service_id:
        peers = peers.filter(Q(service=None) | Q(service=fact.service_id))
    if fact.environment:
        peers = peers.filter(Q(environment="") | Q(environment__iexact=fact.environment))
    if fact.thread_id:
        together = Q(recorded_at=fact.recorded_at)
        if fact.origin != Origin.WRITTEN:
            together |= Q(origin=fact.origin)
        peers = peers.exclude(together, thread=fact.thread_id)
    if _incident_of(fact):
        allowed = Q(thread=None) | Q(thread__label="") | Q(thread=fact.thread_id)
        if fact.kind in ADVICE_KINDS:
            allowed |= Q(kind__in=ADVICE_KINDS)
        peers = peers.filter(allowed)
    return peers


def may_merge(first: Memory, second: Memory) -> bool:
    """An attempt is a record of what was done, and a fix that recurs is linked, not merged."""
    if Origin.ATTEMPT in (first.origin, second.origin):
        return False
    are_standing = {first.kind, second.kind} <= set(STANDING_KINDS)
    return are_standing or not are_of_two_incidents(first, second)


def are_of_two_incidents(first: Memory, second: Memory) -> bool:
    return len({_incident_of(first), _incident_of(second)} - {""}) == 2


def in_order(*facts: Memory) -> list[Memory]:
    """As a finding holds them."""
    return sorted(facts, key=lambda fact: (fact.recorded_at, fact.position, fact.pk))


def _incident_of(fact: Memory) -> str:
    return fact.thread.label if fact.thread else ""


def signature(fact: Memory) -> str:
    """Of all that can change what a comparison finds."""
    parts = (fact.fingerprint, fact.state, fact.is_expired, fact.service_id, fact.environment)
    return hashlib.sha256(repr((*parts, fact.thread_id)).encode()).hexdigest()[:32]


def texts_digest(first: Memory, second: Memory) -> str:
    return fingerprint("", first.text, second.text)


def open_findings() -> QuerySet[Finding]:
    """The worker withdraws a finding whose side has gone, but readers do not wait for it."""
    return Finding.objects.filter(in_force("first__"), in_force("second__"), status="open")
