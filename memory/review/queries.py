"""What awaits a decision: open findings, gathered into clusters, the most used first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from foundation.lookup import find
from foundation.pagination import Paging
from memory.facts.screen import hidden_facts, hidden_from, screened
from memory.models import Decision, Finding
from memory.review.scope import open_findings


class FindingQuery(Paging):
    status: Literal["open", "resolved", "dismissed", "all"] = "open"
    type: Finding.Type | None = None
    memory_id: UUID | None = None


@dataclass(frozen=True)
class Cluster:
    """Findings that are joined by the facts they share."""

    findings: list[Finding]

    @property
    def memory_ids(self) -> list[UUID]:
        return list(dict.fromkeys(side for each in self.findings for side in sides_of(each)))

    @property
    def type(self) -> str:
        return min(finding.type for finding in self.findings)  # A contradiction sorts first.

    def rival_of(self, fact: UUID) -> UUID:
        """The fact to show its differences from: one that contradicts it, if any does."""
        own = (finding for finding in self.findings if fact in sides_of(finding))
        first, second = sides_of(min(own, key=lambda finding: finding.type))
        return second if fact == first else first

    @property
    def deferred_until(self) -> datetime | None:
        """A new finding brings a deferred cluster back."""
        now = timezone.now()
        soonest = min(finding.deferred_until or now for finding in self.findings)
        return soonest if soonest > now else None


def sides_of(finding: Finding) -> tuple[UUID, UUID]:
    return finding.first_id, finding.second_id


def list_findings(actor: Actor, query: FindingQuery) -> QuerySet[Finding]:
    findings = open_findings() if query.status == "open" else Finding.objects.all()
    if query.status != "all":
        findings = findings.filter(status=query.status)
    if query.type:
        findings = findings.filter(type=query.type)
    if query.memory_id:
        findings = findings.filter(Q(first=query.memory_id) | Q(second=query.memory_id))
    uses = F("first__use_count") + F("second__use_count")
    order = ("doubtful", uses.desc(), "type", "opened_at", "pk")
    return _of(actor, findings).order_by(*order)


def _of(actor: Actor, findings: QuerySet[Finding]) -> QuerySet[Finding]:
    return screened(
        actor, findings.filter(project=actor.project), "first__thread", "second__thread"
    )


def findings_of(actor: Actor) -> QuerySet[Finding]:
    return _of(actor, Finding.objects.all())


def find_finding(actor: Actor, finding_id: UUID | str) -> Finding:
    return find(findings_of(actor), finding_id, "finding")


def review_queue(actor: Actor) -> list[Cluster]:
    """Each cluster stands where its most used pair would. A doubtful pair joins no others."""
    findings = list(list_findings(actor, FindingQuery()))
    doubtful = [Cluster([finding]) for finding in findings if finding.doubtful]
    return gather([finding for finding in findings if not finding.doubtful]) + doubtful


def gather(findings: Sequence[Finding]) -> list[Cluster]:
    leaders: dict[UUID, UUID] = {}

    def leader(fact: UUID) -> UUID:
        while leaders.setdefault(fact, fact) != fact:
            leaders[fact] = leaders[leaders[fact]]
            fact = leaders[fact]
        return fact

    for finding in findings:
        leaders[leader(finding.first_id)] = leader(finding.second_id)
    groups = defaultdict(list)
    for finding in findings:
        groups[leader(finding.first_id)].append(finding)
    return [Cluster(group) for group in groups.values()]


def cluster_holding(clusters: Iterable[Cluster], finding_id: UUID | None) -> Cluster | None:
    holding = (
        cluster for cluster in clusters for each in cluster.findings if each.pk == finding_id
    )
    return next(holding, None)


def decisions_of(actor: Actor) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(project=actor.project).order_by("-at")
    if hidden := hidden_from(actor):
        decisions = decisions.exclude(memory_ids__overlap=list(hidden_facts(hidden)))
    return screened(actor, decisions, "survivor__thread")
