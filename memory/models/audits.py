from django.conf import settings
from django.db import models

from accounts.models import Project
from foundation.models import PublicModel
from memory.models.facts import Memory


class Audit(PublicModel):
    """A project's riskiest facts at one time, for people to confirm or correct."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    opened_at = models.DateTimeField()
    opened_by = models.TextField()
    closed_at = models.DateTimeField(null=True)
    closed_by = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(closed_at=None), name="one_open_audit"
            )
        ]


class AuditItem(PublicModel):
    class Outcome(models.TextChoices):
        PENDING = "pending", "To do"
        CONFIRMED = "confirmed", "Still true"
        CORRECTED = "corrected", "Corrected"
        ARCHIVED = "archived", "Archived"
        SNOOZED = "snoozed", "Snoozed"
        # Archived, deleted or merged somewhere else.
        RETIRED = "retired", "Retired elsewhere"
        CARRIED = "carried", "Carried over"

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="items", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    position = models.IntegerField()
    # [{"code": "expired", "text": "…"}], weightiest first. They never quote the fact.
    reasons = models.JSONField()
    times_carried = models.IntegerField(default=0)
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    outcome = models.TextField(choices=Outcome, default=Outcome.PENDING)
    snoozed_until = models.DateTimeField(null=True)
    decided_by = models.TextField(default="")
    decided_at = models.DateTimeField(null=True)
    change_id = models.UUIDField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["audit", "memory"], name="one_audit_item")]
