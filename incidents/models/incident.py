from django.db import models

from memory.models import Thread


class Status(models.TextChoices):
    OPEN = "open"
    PAUSED = "paused"
    # Ended by a fix that worked.
    RESOLVED = "resolved"
    # Ended some other way, or nobody said how.
    CLOSED = "closed"


class Incident(Thread):
    number = models.IntegerField(db_index=True)
    external_id = models.TextField(default="", db_index=True)
    source_url = models.TextField(default="")
    system = models.TextField(default="")
    severity = models.TextField(default="")
    status = models.TextField(choices=Status, default=Status.OPEN)
    outcome = models.TextField(default="")
    # Who has it now; blank while it waits to be picked up.
    assignee = models.TextField(default="")
    ended_at = models.DateTimeField(null=True)
    resolving_attempt = models.ForeignKey("Attempt", models.SET_NULL, null=True, related_name="+")
    # Context that is kept and filtered on but not searched, such as test run and script name.
    details = models.JSONField(default=dict)
    # Kind -> when a person said that its text holds no such part, whatever the reader finds.
    denied = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.label} {self.title}"
