"""Writes to a member about their part of the audit, at their own address."""

from django.conf import settings

from accounts.actor import system_actor
from foundation.work.retries import RetryPolicy
from incidents.notifications.channels import RETRY_WAITS, send_by_email
from incidents.notifications.messages import compose_for_assignee
from memory.audit.assignments import assigned_items
from memory.models import Audit

RETRY_POLICY = RetryPolicy(RETRY_WAITS)


def mail_assignees(subjects: list[str]) -> None:
    """Each subject is an audit's id and a user's. One who has nothing left to answer gets none."""
    if not settings.EMAIL_HOST:
        return
    for audit_id, user_id in map(str.split, subjects):
        if audit := Audit.objects.filter(pk=audit_id).first():
            actor = system_actor(audit.project)
            items = list(assigned_items(actor).filter(audit=audit, assignee=int(user_id)))
            if items and (user := items[0].assignee):
                send_by_email(user.email, compose_for_assignee(actor, audit, len(items)))
