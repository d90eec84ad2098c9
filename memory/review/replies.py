"""Findings, clusters and decisions as callers see them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from uuid import UUID

from pydantic import Field

from accounts.actor import Actor
from foundation.schema import Reply
from memory.access_log import log_read
from memory.facts.queries import facts_of
from memory.facts.replies import FactOut, present_facts
from memory.models import Decision, Finding, Thread
from memory.review.queries import Cluster, sides_of


class FindingOut(Reply):
    id: UUID
    type: Finding.Type
    memory_ids: list[UUID]
    reason: str
    doubtful: bool = Field(description="If so, it marks neither fact as disputed.")
    paired_by: str = Field(description="The lead who paired the two; blank if the judge did.")
    status: Finding.Status
    deferred_until: datetime | None
    decision_id: UUID | None
    opened_at: datetime
    memories: list[FactOut]


class ClusterOut(Reply):
    type: Finding.Type
    finding_ids: list[UUID]
    reasons: list[str]
    doubtful: bool
    uses: int
    deferred_until: datetime | None
    memories: list[FactOut]


class DecisionOut(Reply):
    id: UUID
    action: Decision.Action
    finding_ids: list[UUID]
    memory_ids: list[UUID]
    survivor_id: UUID | None
    actor_name: str
    at: datetime
    undone_by: str
    undone_at: datetime | None


class DecisionMade(DecisionOut):
    redacted: list[str] = []


def read_facts(actor: Actor, operation: str, ids: Iterable[UUID]) -> dict[UUID, FactOut]:
    facts = list(facts_of(actor).filter(pk__in=set(ids)))
    if facts:
        log_read(actor, operation, facts)
    return {fact.id: fact for fact in present_facts(facts)}


def present_findings(actor: Actor, findings: Sequence[Finding]) -> list[FindingOut]:
    facts = read_facts(actor, "findings", (side for each in findings for side in sides_of(each)))
    return [
        FindingOut.model_validate(
            vars(finding)
            | {
                "memory_ids": sides_of(finding),
                "memories": [facts[side] for side in sides_of(finding)],
            }
        )
        for finding in findings
    ]


def present_clusters(actor: Actor, clusters: Sequence[Cluster]) -> list[ClusterOut]:
    facts = read_facts(actor, "findings", (fact for each in clusters for fact in each.memory_ids))
    return [
        ClusterOut(
            type=Finding.Type(cluster.type),
            finding_ids=[finding.pk for finding in cluster.findings],
            reasons=list(dict.fromkeys(finding.reason for finding in cluster.findings)),
            doubtful=all(finding.doubtful for finding in cluster.findings),
            uses=sum(facts[fact].use_count for fact in cluster.memory_ids),
            deferred_until=cluster.deferred_until,
            memories=[facts[fact] for fact in cluster.memory_ids],
        )
        for cluster in clusters
    ]


def sources_of(facts: Iterable[FactOut]) -> dict[UUID, Thread]:
    """For each fact that has one, its incident."""
    threads = {fact.id: fact.thread_id for fact in facts if fact.thread_id}
    incidents = Thread.objects.exclude(label="").only("label", "title").in_bulk(threads.values())
    return {fact: incidents[thread] for fact, thread in threads.items() if thread in incidents}
