from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Project
from foundation.models import PublicModel
from memory.models.facts import Memory


class Decision(PublicModel):
    """What a lead did about some findings. Its id is that of the change to their facts."""

    class Action(models.TextChoices):
        KEEP = "keep", "Kept one"
        MERGE = "merge", "Merged"
        BOTH_TRUE = "both_true", "Both true"
        DEFER = "defer", "Deferred"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    action = models.TextField(choices=Action)
    finding_ids = ArrayField(models.UUIDField())
    memory_ids = ArrayField(models.UUIDField())
    survivor = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    # The links that the survivor gained, for undoing.
    link_ids = ArrayField(models.UUIDField(), default=list)
    actor_name = models.TextField()
    at = models.DateTimeField()
    undone_by = models.TextField(default="")
    undone_at = models.DateTimeField(null=True)


class Finding(PublicModel):
    """A suspected duplicate or contradiction that awaits a person."""

    class Type(models.TextChoices):
        DUPLICATE = "duplicate"
        CONTRADICTION = "contradiction"

    class Status(models.TextChoices):
        OPEN = "open"
        RESOLVED = "resolved"
        DISMISSED = "dismissed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings")
    type = models.TextField(choices=Type)
    # The one that was recorded first, and the other.
    first = models.ForeignKey(Memory, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    reason = models.TextField()
    # It waits lower in the queue, and marks no fact as disputed.
    doubtful = models.BooleanField(default=False)
    # The lead who paired the two. The worker never withdraws or retypes such a finding.
    paired_by = models.TextField(default="")
    status = models.TextField(choices=Status, default=Status.OPEN)
    # A digest of the two texts when the pair was dismissed. It returns only when they change.
    dismissed_texts = models.TextField(default="")
    deferred_until = models.DateTimeField(null=True)
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="findings")
    opened_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_finding")]

    def reopen(self) -> None:
        if self.status != self.Status.OPEN:
            self.status, self.opened_at = self.Status.OPEN, timezone.now()
        self.decision = self.deferred_until = None


class Compared(models.Model):
    """A digest of a fact when it was last compared, so that a new topic costs no inference."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="+")
    signature = models.TextField()
