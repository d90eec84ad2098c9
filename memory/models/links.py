from django.db import models
from django.utils import timezone

from accounts.models import Project
from foundation.models import PublicModel
from memory.models.journal import Journal


class Link(PublicModel):
    """A typed edge between two facts or two threads. Plain ids keep the recursive SQL simple."""

    class Type(models.TextChoices):
        SIMILAR_TO = "similar_to", "similar to"
        RECURRENCE_OF = "recurrence_of", "recurrence of"
        RELATED_TO = "related_to", "related to"
        SUPERSEDES = "supersedes", "supersedes"
        CONTRADICTS = "contradicts", "contradicts"
        RESOLVES = "resolves", "resolves"
        SAME_ERROR = "same_error", "same error as"
        SAME_FIX = "same_fix", "same kind of fix as"
        SAME_SERVICE = "same_service", "same service as"

    class Level(models.TextChoices):
        FACT = "fact"
        THREAD = "thread"

    # The links that people draw between threads.
    JOURNAL = Journal(
        key=("source_id", "target_id", "type"),
        values=("reason",),
        fixed={"automatic": False, "level": Level.THREAD, "score": 1.0},
    )

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    level = models.TextField(choices=Level)
    type = models.TextField(choices=Type)
    source_id = models.UUIDField()
    target_id = models.UUIDField(db_index=True)
    score = models.FloatField(null=True)
    reason = models.TextField(default="")
    # The worker's links are rebuilt after each change; a person's stay.
    automatic = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source_id", "target_id", "type"], name="one_link")
        ]
