"""The worker's part: compare a changed fact with its neighbours, and keep its findings true."""

import time
from collections.abc import Iterable
from functools import lru_cache
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from foundation.errors import Unavailable
from foundation.locks import lock_until_commit
from memory.models import Compared, Finding, Memory
from memory.review.judge import Judgement, judge, load_model
from memory.review.judge.inference import Inference
from memory.review.scope import comparable_facts, may_merge, peers_of, signature, texts_digest
from memory.search.encoders import ModelUnavailable
from memory.search.neighbours import cosine_at, nearest_facts

SECONDS_BETWEEN_TRIES = 120
_last_failure: dict[str, tuple[float, str]] = {}


@lru_cache(maxsize=1024)
def _infer(model: str, premise: str, hypothesis: str) -> Inference:
    """Cached, as two facts that arrive together each find the other."""
    failed_at, reason = _last_failure.get(model, (-SECONDS_BETWEEN_TRIES, ""))
    # A download or an export that keeps failing must not take the worker from embedding.
    if time.monotonic() - failed_at < SECONDS_BETWEEN_TRIES:
        raise Unavailable(reason)
    try:
        return load_model(model)(premise, hypothesis)
    except ModelUnavailable as failure:
        _last_failure[model] = time.monotonic(), str(failure)
        raise Unavailable(str(failure)) from failure


def compare_facts(fact_ids: list[str]) -> None:
    facts = Memory.objects.filter(pk__in=fact_ids).select_related("thread")
    known = dict(Compared.objects.filter(pk__in=fact_ids).values_list("pk", "signature"))
    for fact in facts.defer("thread__filed_text"):
        if known.get(fact.pk) != signature(fact):
            _record(fact, _judge_peers(fact))


def _findings_of(fact: Memory) -> QuerySet[Finding]:
    return Finding.objects.filter(Q(first=fact) | Q(second=fact))


def _in_order(*facts: Memory) -> list[Memory]:
    return sorted(facts, key=lambda fact: (fact.recorded_at, fact.position, fact.pk))


def _judge_peers(fact: Memory) -> dict[Memory, Judgement | None]:
    """Its nearest peers, and those it has a finding with. Slow, so it holds no lock."""
    if not comparable_facts().filter(pk=fact.pk).exists():
        return {}
    peers = peers_of(fact)
    if not peers.exists():
        return {}
    floor = cosine_at(settings.COMPARE_FLOOR)
    near = nearest_facts(fact, peers, floor, settings.COMPARE_NEIGHBOURS)
    sides = [side for pair in _findings_of(fact).values_list("first", "second") for side in pair]
    verdicts = {}
    for rank, other in enumerate([other for other, _ in near] + list(peers.filter(pk__in=sides))):
        if other not in verdicts:
            first, second = _in_order(fact, other)
            verdicts[other] = judge(
                (first.text, first.kind),
                (second.text, second.kind),
                lambda *texts: _infer(settings.INFERENCE_MODEL, *texts),
                duplicates=may_merge(first, second),
                # Texts with few words in common are worth inference only when nothing is nearer.
                loosely=rank == 0 or other.pk in sides,
            )
    return verdicts


@transaction.atomic
def _record(fact: Memory, verdicts: dict[Memory, Judgement | None]) -> None:
    lock_until_commit(f"project:{fact.project_id}")
    changed = _changed_since([fact, *verdicts])
    if fact.pk in changed:
        return  # That change queued its own comparison.
    findings = {
        finding.second_id if finding.first_id == fact.pk else finding.first_id: finding
        for finding in _findings_of(fact)
    }
    unjudged = findings.keys() - {other.pk for other in verdicts}
    # Another worker may have opened these meanwhile; only a pair that is out of scope goes.
    if unjudged and comparable_facts().filter(pk=fact.pk).exists():
        unjudged -= set(peers_of(fact).filter(pk__in=unjudged).values_list("pk", flat=True))
    unfounded = unjudged | {other.pk for other, verdict in verdicts.items() if verdict is None}
    gone = [findings[other].pk for other in findings.keys() & unfounded - changed]
    if gone and Finding.objects.filter(pk__in=gone, status=Finding.Status.OPEN).delete()[0]:
        # The other side may be back, just as it was, before its own turn comes.
        Compared.objects.filter(pk__in=unjudged).delete()
    for other, verdict in verdicts.items():
        if verdict and other.pk not in changed:
            _open(findings.get(other.pk), *_in_order(fact, other), verdict=verdict)
    Compared.objects.update_or_create(memory=fact, defaults={"signature": signature(fact)})


def _changed_since(read: Iterable[Memory]) -> set[UUID]:
    then = {fact.pk: signature(fact) for fact in read}
    now = {fact.pk: signature(fact) for fact in Memory.objects.filter(pk__in=then)}
    return {pk for pk in then if now.get(pk) != then[pk]}


def _open(finding: Finding | None, first: Memory, second: Memory, *, verdict: Judgement) -> None:
    if finding is None:
        finding = Finding(project_id=first.project_id, first=first, second=second)
    elif finding.status != Finding.Status.OPEN:
        dismissed = finding.status == Finding.Status.DISMISSED
        if dismissed and finding.dismissed_texts == texts_digest(first, second):
            return
        finding.status, finding.opened_at = Finding.Status.OPEN, timezone.now()
        finding.decision = finding.deferred_until = None
    finding.type, finding.reason = verdict.type, verdict.reason
    finding.save()
