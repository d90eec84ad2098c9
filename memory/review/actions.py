"""A lead settles findings, or takes that back. Each decision is one transaction."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, model_validator

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.errors import Conflict, Invalid, NotFound
from foundation.lookup import find
from foundation.schema import COMMAS, Input, Line
from foundation.work.queue import Priority, enqueue
from memory.facts.queries import facts_of
from memory.facts.schemas import FactText
from memory.models import Compared, Decision, Finding, Kind, Link, Memory
from memory.review.merge import merged_fact, supersede
from memory.review.queries import Cluster, decisions_of, findings_of, gather
from memory.review.scope import open_findings, texts_digest
from memory.store.changes import Change, begin_change
from memory.store.edit import check_revision
from memory.store.undo import revert

Action = Decision.Action
_NEEDS = {"keep": Action.KEEP, "text": Action.MERGE, "kind": Action.MERGE, "days": Action.DEFER}
_REASONS = {Action.KEEP: "Another fact was kept in review", Action.MERGE: "Merged in review"}


class NewDecision(Input):
    action: Action
    finding_ids: Annotated[list[UUID], COMMAS] = Field(
        min_length=1, max_length=1000, description="One finding, or several that share facts."
    )
    keep: UUID | None = Field(None, description="For keep: the fact that stays.")
    text: FactText | None = Field(None, description="For merge: the fact that replaces them all.")
    kind: Kind | None = Field(None, description="For merge; by default that of the most used.")
    days: int = Field(7, ge=1, le=365, description="For defer.")
    reason: Line = ""
    revisions: dict[UUID, int] = Field(
        {}, description="The revision of each fact as read. A stale decision is refused."
    )

    @model_validator(mode="after")
    def _fits_action(self) -> Self:
        for name, action in _NEEDS.items():
            if name in self.model_fields_set and self.action != action:
                raise ValueError(f"{name} goes only with the action {action}")
            if name in ("keep", "text") and self.action == action and not getattr(self, name):
                raise ValueError(f"{name} is needed for the action {action}")
        return self


def decide(actor: Actor, wanted: NewDecision) -> Done[Decision]:
    actor.require(Right.LEAD)
    with begin_change(actor, "review", wanted.reason or _REASONS.get(wanted.action, "")) as change:
        cluster = _undecided(actor, wanted.finding_ids)
        facts = facts_of(actor).in_bulk(cluster.memory_ids)
        for fact_id, read in wanted.revisions.items():
            if fact_id not in facts:
                raise Invalid("names a fact that is in none of these findings", field="revisions")
            check_revision(facts[fact_id].revision, read, "fact")
        decision = Decision(
            id=change.id,
            project=actor.project,
            action=wanted.action,
            finding_ids=[finding.pk for finding in cluster.findings],
            memory_ids=cluster.memory_ids,
            actor_name=actor.name,
            at=change.at,
        )
        if wanted.action in (Action.KEEP, Action.MERGE):
            decision.survivor, decision.link_ids = _choose(change, wanted, cluster, facts)
        decision.save()
        for finding in cluster.findings:
            _mark(finding, decision, wanted, facts)
        return replace(change.done(decision), changed=True)


def _undecided(actor: Actor, finding_ids: Sequence[UUID]) -> Cluster:
    mine = findings_of(actor).filter(pk__in=finding_ids)
    findings = list(mine.select_related("decision").order_by("opened_at", "pk"))
    if len(findings) < len(set(finding_ids)):
        raise NotFound("No such finding. An edit to either fact may have withdrawn it.")
    for finding in findings:
        if finding.status != Finding.Status.OPEN and (made := finding.decision):
            what = Action(made.action).label.lower()
            raise Conflict(f"{made.actor_name} has already decided this: {what}.", code="decided")
    if open_findings().filter(pk__in=finding_ids).count() < len(findings):
        raise Conflict("One of these facts is no longer current.", code="retired")
    cluster, *others = gather(findings)
    if others:
        raise Invalid("must be joined by the facts that they share", field="finding_ids")
    return cluster


def _choose(
    change: Change, wanted: NewDecision, cluster: Cluster, facts: dict[UUID, Memory]
) -> tuple[Memory, list[UUID]]:
    if wanted.text:
        retired = agreeing = list(facts.values())
        survivor = merged_fact(retired, wanted.text, wanted.kind)
    elif wanted.keep in facts:
        survivor = facts[wanted.keep]
        retired = [fact for fact in facts.values() if fact != survivor]
        repeats = gather([each for each in cluster.findings if each.type == Finding.Type.DUPLICATE])
        twins = next((each.memory_ids for each in repeats if survivor.pk in each.memory_ids), [])
        agreeing = [fact for fact in retired if fact.pk in twins]
    else:
        raise Invalid("must be one of the facts in these findings", field="keep")
    return survivor, supersede(change, survivor, retired, agreeing)


def _mark(
    finding: Finding, decision: Decision, wanted: NewDecision, facts: dict[UUID, Memory]
) -> None:
    finding.decision = decision
    if wanted.action == Action.DEFER:
        finding.deferred_until = decision.at + timedelta(days=wanted.days)
    elif wanted.action == Action.BOTH_TRUE:
        finding.status = Finding.Status.DISMISSED
        finding.dismissed_texts = texts_digest(facts[finding.first_id], facts[finding.second_id])
    else:
        finding.status = Finding.Status.RESOLVED
    finding.save()


def undo_decision(actor: Actor, decision_id: UUID | str) -> Done[Decision]:
    """Put the facts back as they were, and their findings back in the queue."""
    actor.require(Right.LEAD)
    with begin_change(actor, "undo review", "A review decision was undone") as change:
        decision = find(decisions_of(actor), decision_id, "decision")
        if decision.undone_at:
            raise Conflict(f"{decision.undone_by} has already undone this.", code="undone")
        if decision.survivor_id:
            revert(change, decision.pk)
            Link.objects.filter(pk__in=decision.link_ids).delete()
        elif not decision.findings.exists():
            raise Conflict("These findings have changed since.", code="changed_since")
        decision.findings.update(status=Finding.Status.OPEN, deferred_until=None, decision=None)
        # A dismissed pair may have been edited since, into one that no longer conflicts.
        Compared.objects.filter(pk__in=decision.memory_ids).delete()
        enqueue("compare", decision.memory_ids, Priority.COMPARE, actor.project.pk)
        decision.undone_by, decision.undone_at = actor.name, change.at
        decision.save()
        return replace(change.done(decision), changed=True)
