from django.db import models
from django.utils import timezone

from accounts.models import Project
from foundation.models import PublicModel
from memory.models.facts import Memory


class Finding(PublicModel):
    """A suspected duplicate or contradiction that awaits a person."""

    class Type(models.TextChoices):
        DUPLICATE = "duplicate"
        CONTRADICTION = "contradiction"

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings")
    type = models.TextField(choices=Type)
    first = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    second = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    reason = models.TextField()
    status = models.TextField(default="open")
    opened_at = models.DateTimeField(default=timezone.now)
