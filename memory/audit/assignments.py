"""Who has facts to answer in the open audit, and how they come to know."""

from datetime import timedelta
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.actor import Actor
from accounts.models import Role
from foundation.work.queue import Priority, enqueue_once_quiet
from memory.models import AuditItem, State

# A lead hands out facts one click at a time. They are announced together, after this long a pause.
_QUIET = timedelta(seconds=30)


def assignable(actor: Actor) -> QuerySet[User]:
    writers = [Role.ENGINEER, Role.LEAD, Role.ADMIN]
    members = User.objects.filter(memberships__project=actor.project, memberships__role__in=writers)
    return members.filter(is_active=True).order_by("email")


def assigned_items(actor: Actor) -> QuerySet[AuditItem]:
    """Those that await an answer from somebody who can still give it."""
    return AuditItem.objects.filter(
        audit__project=actor.project,
        outcome=AuditItem.Outcome.PENDING,
        memory__state=State.CURRENT,
        assignee__in=assignable(actor),
    ).exclude(memory__thread__restricted=True)


def announce_assignment(item: AuditItem) -> None:
    enqueue_once_quiet(
        "audit_assigned", item.audit_id, Priority.DELIVER, _QUIET, item.audit.project_id
    )
    owe_mail(item)


def owe_mail(item: AuditItem) -> None:
    subject = f"{item.audit_id} {item.assignee_id}"
    enqueue_once_quiet("mail_assignee", subject, Priority.DELIVER, _QUIET, item.audit.project_id)


def own_assignments(request: HttpRequest) -> dict[str, Any]:
    """For the navigation and the home page. The query runs only on pages that show it."""

    @cache
    def count() -> int:
        actor = getattr(request, "actor", None)
        return assigned_items(actor).filter(assignee=actor.user).count() if actor else 0

    return {"own_assignments": count}
