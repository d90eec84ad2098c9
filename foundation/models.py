from uuid import uuid4

from django.db import models
from django.utils import timezone


class PublicModel(models.Model):
    """A row whose id may be shown."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)

    class Meta:
        abstract = True


class Job(models.Model):
    """Background work that is owed. Written in the transaction that causes it; gone when done."""

    kind = models.TextField()
    subject = models.TextField()
    # The id of the project whose share of the worker it uses. Blank for the server's own upkeep.
    owner = models.TextField(default="", db_default="")
    priority = models.SmallIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.SmallIntegerField(default=0)
    error = models.TextField(default="")
    failed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["kind", "owner", "priority", "id"],
                condition=models.Q(failed_at=None),
                name="job_lines",
            )
        ]
