"""The worker's part: compare a changed fact with its neighbours, and keep its findings true."""

from collections.abc import Iterable
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from memory.models import Compared, Finding, Memory
from memory.review.judge.verdicts import Judgement
from memory.review.judging import judge_pair
from memory.review.scope import (
    are_of_two_incidents,
    comparable_facts,
    in_order,
    may_merge,
    peers_of,
    signature,
    texts_digest,
)
from memory.search.neighbours import cosine_at, nearest_facts
from memory.store.locking import lock_project

# A fact that stands alone meets this many of its service's, however far they are: true pairs
# may share hardly a word.
_ALWAYS_MET = 2
# Another incident's fact is seldom more than a look-alike, and an import brings thousands.
_MET_OF_OTHER_INCIDENTS = 1


def compare_facts(fact_ids: list[str]) -> None:
    facts = Memory.objects.filter(pk__in=fact_ids).select_related("thread")
    known = dict(Compared.objects.filter(pk__in=fact_ids).values_list("pk", "signature"))
    for fact in facts.defer("thread__filed_text"):
        if known.get(fact.pk) != signature(fact):
            _record(fact, _judge_peers(fact))


def _findings_of(fact: Memory) -> QuerySet[Finding]:
    return Finding.objects.filter(Q(first=fact) | Q(second=fact))


def _judge_peers(fact: Memory) -> dict[Memory, Judgement | None]:
    """Its nearest peers, and those it has a finding with. Slow, so it holds no lock."""
    if not comparable_facts().filter(pk=fact.pk).exists():
        return {}
    peers = peers_of(fact)
    if not peers.exists():
        return {}
    sides = [side for pair in _findings_of(fact).values_list("first", "second") for side in pair]
    others = dict.fromkeys([*_nearest(fact, peers), *peers.filter(pk__in=sides)])
    return {other: _verdict(*in_order(fact, other)) for other in others}


def _nearest(fact: Memory, peers: QuerySet[Memory]) -> list[Memory]:
    floor, most = cosine_at(settings.COMPARE_FLOOR), settings.COMPARE_NEIGHBOURS
    near = [other for other, _ in nearest_facts(fact, peers, floor, most)]
    abroad = [other for other in near if are_of_two_incidents(fact, other)]
    near = [other for other in near if other not in abroad[_MET_OF_OTHER_INCIDENTS:]]
    if fact.thread_id is None and fact.service_id:
        own = peers.filter(service=fact.service_id)
        near += [other for other, _ in nearest_facts(fact, own, -1, min(most, _ALWAYS_MET))]
    return near


def _verdict(first: Memory, second: Memory) -> Judgement | None:
    found = judge_pair(first, second)
    if found and found.type == Finding.Type.DUPLICATE and not may_merge(first, second):
        return None
    # Each of two incidents has its own story, so there a doubt is most often a false alarm.
    return None if found and found.is_doubtful and are_of_two_incidents(first, second) else found


@transaction.atomic
def _record(fact: Memory, verdicts: dict[Memory, Judgement | None]) -> None:
    lock_project(fact.project_id)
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
    withdrawn = Finding.objects.filter(pk__in=gone, status=Finding.Status.OPEN, paired_by="")
    if gone and withdrawn.delete()[0]:
        # The other side may be back, just as it was, before its own turn comes.
        Compared.objects.filter(pk__in=unjudged).delete()
    for other, verdict in verdicts.items():
        if verdict and other.pk not in changed:
            _open(findings.get(other.pk), *in_order(fact, other), verdict=verdict)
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
        finding.reopen()
    elif finding.paired_by:
        return
    finding.type, finding.reason = verdict.type, verdict.reason
    finding.doubtful, finding.paired_by = verdict.is_doubtful, ""
    finding.save()
