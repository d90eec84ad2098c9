"""Opens and closes audits. What one leaves undone leads the next."""

from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from accounts.actor import Actor, Right, system_actor
from accounts.models import Project
from foundation.errors import Conflict
from foundation.locks import lock_until_commit
from foundation.work.queue import Priority, enqueue
from memory.audit.assignments import assigned_items, owe_mail
from memory.audit.queries import RETIRED_MEANWHILE, Outcome, audits_of, find_audit
from memory.audit.risks import assess
from memory.models import Audit, AuditItem, Memory, State


def lock_audits(actor: Actor) -> None:
    """Not the project's write lock: weighing a large project must not hold up its writers."""
    lock_until_commit(f"audit:{actor.project.pk}")


@transaction.atomic
def open_audit(actor: Actor) -> Audit:
    """Closes the audit that is open, if any, and carries over what is left of it."""
    actor.require(Right.LEAD)
    lock_audits(actor)
    now, previous = timezone.now(), audits_of(actor).first()
    if previous and not previous.closed_at:
        _close(actor, previous)
    audit = Audit.objects.create(project=actor.project, opened_at=now, opened_by=actor.name)
    enqueue("audit_opened", [audit.pk], Priority.DELIVER, actor.project.pk)
    if AuditItem.objects.bulk_create(_choose_items(audit, previous, now)):
        for carried in assigned_items(actor).distinct("assignee"):
            owe_mail(carried)
    else:
        _close(actor, audit)
    return audit


def _choose_items(audit: Audit, previous: Audit | None, now: datetime) -> list[AuditItem]:
    snoozed = AuditItem.objects.filter(audit__project=audit.project, snoozed_until__gt=now)
    facts = Memory.objects.filter(project=audit.project).exclude(pk__in=snoozed.values("memory"))
    facts = facts.exclude(thread__restricted=True)
    reasons = {
        fact: [{"code": risk.code, "text": risk.text} for risk in risks]
        for fact, risks in assess(facts, now).items()
    }
    left = AuditItem.objects.filter(audit=previous, outcome=Outcome.CARRIED) if previous else None
    items = {
        old.memory_id: AuditItem(
            reasons=reasons[old.memory_id],
            assignee_id=old.assignee_id,
            times_carried=old.times_carried + 1,
        )
        for old in (left.order_by("position") if left else ())
        if old.memory_id in reasons  # Else it has been verified or retired since.
    }
    for fact in list(reasons)[: settings.AUDIT_SIZE]:
        items.setdefault(fact, AuditItem(reasons=reasons[fact]))
    for position, (fact, item) in enumerate(items.items()):
        item.audit, item.memory_id, item.position = audit, fact, position
    return list(items.values())[: settings.AUDIT_SIZE]


@transaction.atomic
def close_audit(actor: Actor, audit_id: UUID | str) -> Audit:
    actor.require(Right.LEAD)
    lock_audits(actor)
    audit = find_audit(actor, audit_id)
    require_open(audit)
    _close(actor, audit)
    return audit


def require_open(audit: Audit) -> None:
    if audit.closed_at:
        raise Conflict(f"{audit.closed_by} has closed this audit.", code="closed")


def _close(actor: Actor, audit: Audit) -> None:
    audit.items.filter(RETIRED_MEANWHILE).update(outcome=Outcome.RETIRED)
    audit.items.filter(outcome=Outcome.PENDING).update(outcome=Outcome.CARRIED)
    audit.closed_at, audit.closed_by = timezone.now(), actor.name
    audit.save()


def open_due_audits() -> None:
    """One for each project that has none this month, however late in the month it is.

    A project's first falls in the month after its first fact.
    """
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    audited = Audit.objects.filter(project=OuterRef("pk"), opened_at__gte=month)
    older = Memory.objects.filter(
        project=OuterRef("pk"), recorded_at__lt=month, state=State.CURRENT
    )
    due = Project.objects.filter(~Exists(audited), Exists(older))
    for project in due.all():
        with transaction.atomic():
            actor = system_actor(project)
            lock_audits(actor)
            if due.filter(pk=project.pk).exists():
                open_audit(actor)
