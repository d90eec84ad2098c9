"""Tells the leads that a key has removed many facts."""

from django.conf import settings
from django.contrib.auth.models import User

from accounts.actor import system_actor
from accounts.models import Role
from foundation.work.queue import Priority, enqueue
from foundation.work.retries import RetryPolicy
from incidents.models import Delivery
from incidents.notifications.channels import RETRY_WAITS, send_by_email
from incidents.notifications.messages import compose_large_deletion
from incidents.notifications.outbox import notify
from memory.models import KeyChange

RETRY_POLICY = RetryPolicy(RETRY_WAITS)


def announce_deletions(change_ids: list[str]) -> None:
    for change in KeyChange.objects.filter(pk__in=change_ids):
        notify(change.project_id, Delivery.DELETION, change.pk)
        if settings.EMAIL_HOST:
            leads = change.project.memberships.filter(role__in=[Role.LEAD, Role.ADMIN])
            subjects = [f"{change.pk} {lead.user_id}" for lead in leads]
            enqueue("mail_lead", subjects, Priority.DELIVER, change.project_id)


def mail_leads(subjects: list[str]) -> None:
    """Each subject is a change's id and a user's."""
    for change_id, user_id in map(str.split, subjects):
        change = KeyChange.objects.filter(pk=change_id).first()
        if change and (message := compose_large_deletion(system_actor(change.project), change.pk)):
            send_by_email(User.objects.get(pk=user_id).email, message)
