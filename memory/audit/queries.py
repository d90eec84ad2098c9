"""Audits as they are read, and as callers see them."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Case, F, Q, QuerySet, TextField, Value, When

from accounts.actor import Actor, display_name
from foundation.lookup import find
from foundation.schema import Reply
from memory.facts.replies import FactOut
from memory.facts.screen import screened
from memory.models import Audit, AuditItem, State
from memory.review.replies import read_facts

Outcome = AuditItem.Outcome
RETIRED_MEANWHILE = Q(outcome=Outcome.PENDING) & ~Q(memory__state=State.CURRENT)
# The outcome, counting a fact that was retired elsewhere as dealt with.
_STANDING = Case(
    When(RETIRED_MEANWHILE, then=Value(Outcome.RETIRED)),
    default=F("outcome"),
    output_field=TextField(),
)


class AuditReason(Reply):
    code: str
    text: str


class AuditItemOut(Reply):
    id: UUID
    audit_id: UUID
    memory: FactOut
    reasons: list[AuditReason]
    times_carried: int
    assignee: str | None
    assignee_name: str | None
    outcome: Outcome
    snoozed_until: datetime | None
    decided_by: str
    decided_at: datetime | None


class AuditOut(Reply):
    id: UUID
    opened_at: datetime
    opened_by: str
    closed_at: datetime | None
    closed_by: str
    total: int
    done: int
    outcomes: dict[Outcome, int]
    summary: str


class AuditDetail(AuditOut):
    items: list[AuditItemOut]


def audits_of(actor: Actor) -> QuerySet[Audit]:
    return Audit.objects.filter(project=actor.project).order_by("-opened_at")


def find_audit(actor: Actor, audit_id: UUID | str) -> Audit:
    return find(audits_of(actor), audit_id, "audit")


def items_of(actor: Actor) -> QuerySet[Any]:
    items = AuditItem.objects.filter(audit__project=actor.project).annotate(standing=_STANDING)
    return (
        screened(actor, items, "memory__thread")
        .select_related("assignee", "audit")
        .order_by("position")
    )


def present_audits(actor: Actor, audits: Sequence[Audit]) -> list[AuditOut]:
    tally = Counter(items_of(actor).filter(audit__in=audits).values_list("audit", _STANDING))
    return [
        _summed_up(audit, {outcome: tally[audit.pk, outcome] for outcome in Outcome})
        for audit in audits
    ]


def _summed_up(audit: Audit, outcomes: dict[Outcome, int]) -> AuditOut:
    total = sum(outcomes.values())
    parts = [f"{count} {outcome.label.lower()}" for outcome, count in outcomes.items() if count]
    return AuditOut(
        **vars(audit),
        total=total,
        done=total - outcomes[Outcome.PENDING] - outcomes[Outcome.CARRIED],
        outcomes=outcomes,
        summary=f"{', '.join(parts)}." if total else "No fact needed a second look.",
    )


def present_items(actor: Actor, items: QuerySet[AuditItem]) -> list[AuditItemOut]:
    facts = read_facts(actor, "audit", [item.memory_id for item in items])
    return [
        AuditItemOut.model_validate(
            vars(item)
            | {
                "memory": facts[item.memory_id],
                "outcome": vars(item)["standing"],
                "assignee": item.assignee and item.assignee.email,
                "assignee_name": item.assignee and display_name(item.assignee),
            }
        )
        for item in items
    ]


def present_audit(actor: Actor, audit: Audit) -> AuditDetail:
    (summary,) = present_audits(actor, [audit])
    return AuditDetail(
        **vars(summary), items=present_items(actor, items_of(actor).filter(audit=audit))
    )
