from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Project
from foundation.models import PublicModel


class Channel(models.TextChoices):
    SLACK = "slack", "Slack-compatible webhook"
    EMAIL = "email", "E-mail"
    # Made by mapping a channel, and delivered by `incidents.slack`.
    SLACK_APP = "slack_app", "Slack app"


class Notice(models.TextChoices):
    BRIEFING = "briefing", "Alert briefings"
    CLOSEOUT = "closeout", "Closeout reminders"
    AUDIT = "audit", "Monthly audit"


class Destination(PublicModel):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.TextField()
    channel = models.TextField(choices=Channel)
    # A webhook's URL is its credential. `shown_as` is its host, or the e-mail address.
    sealed_address = models.TextField()
    shown_as = models.TextField()
    notices = ArrayField(models.TextField(choices=Notice))
    created_at = models.DateTimeField(default=timezone.now)


class Delivery(PublicModel):
    """One message to one destination. It is worded when sent, so it stores no fact's text."""

    TEST = "test"
    # For those who get an audit's notices. Unlike those, it can be owed more than once.
    ASSIGNMENT = "assignment"
    # For them too, since they are the leads: a key has removed many facts.
    DELETION = "deletion"
    # News of an alert, for a destination that keeps it in the briefing's thread. It too recurs.
    UPDATE = "update"

    class Status(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        # There was nothing left to say, as when the closeout was written meanwhile.
        DROPPED = "dropped"

    destination = models.ForeignKey(Destination, models.CASCADE, db_index=False)
    notice = models.TextField()  # a Notice, TEST, ASSIGNMENT, DELETION or UPDATE
    subject_id = models.UUIDField()  # the alert, incident, audit or change
    is_reminder = models.BooleanField(default=False)
    status = models.TextField(choices=Status, default=Status.PENDING)
    attempts = models.IntegerField(default=0)
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
    # When its job is tried next. Only shown: the job is what counts.
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["destination", "notice", "subject_id", "is_reminder"],
                condition=~models.Q(notice__in=["assignment", "update"]),
                name="one_delivery",
            )
        ]
