from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone

from accounts.models import ApiKey, Project
from foundation.models import PublicModel
from memory.models.facts import Memory


class Access(PublicModel):
    """One read or write. A search's id is its `recall_id`."""

    class Mode(models.TextChoices):
        SEARCH = "search"
        READ = "read"
        WRITE = "write"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    mode = models.TextField(choices=Mode)
    operation = models.TextField()
    actor_name = models.TextField()
    key = models.ForeignKey(ApiKey, models.SET_NULL, null=True, related_name="+", db_index=False)
    channel = models.TextField()
    session_id = models.TextField(default="")
    tool_call_id = models.TextField(default="")
    # The facts that were served or written, and the revision of each, in step.
    memory_ids = ArrayField(models.UUIDField(), default=list)
    revisions = ArrayField(models.IntegerField(), default=list)
    thread_ids = ArrayField(models.UUIDField(), default=list)
    query = models.TextField(default="")
    # Filters and limit, as the caller gave them.
    filters = models.JSONField(default=dict)
    # {"facts": [[id, score], …], "threads": [[id, score], …]}, best first.
    ranking = models.JSONField(default=dict)
    recommendation = models.TextField(default="")
    # Where a gateway cut the reply to a token budget: what it sent, and what did not fit.
    delivered_text = models.TextField(default="")
    withheld_ids = ArrayField(models.UUIDField(), default=list)

    class Meta:
        indexes = [
            models.Index(fields=["project", "-at"], name="access_by_time"),
            models.Index(
                fields=["project", "session_id"],
                condition=~models.Q(session_id=""),
                name="access_by_session",
            ),
            GinIndex(fields=["memory_ids"], name="access_by_fact"),
        ]


class Verdict(models.TextChoices):
    USED = "used"
    HELPFUL = "helpful"
    WRONG = "wrong"


class Feedback(PublicModel):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="feedback")
    # Not a foreign key: feedback outlives the access log's retention.
    recall_id = models.UUIDField(null=True)
    verdict = models.TextField(choices=Verdict)
    reason = models.TextField(default="")
    actor_name = models.TextField()
    session_id = models.TextField(default="")
    at = models.DateTimeField(default=timezone.now)
