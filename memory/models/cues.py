from django.db import models
from django.utils import timezone

from accounts.models import Project
from foundation.models import PublicModel
from memory.models.facts import Memory
from memory.models.journal import Journal
from memory.models.threads import Thread


class Cue(PublicModel):
    """Words that someone searched with, and an incident or fact that they did or did not mean."""

    class Effect(models.TextChoices):
        FINDS = "finds"
        AVOIDS = "avoids"
        FORGOTTEN = "forgotten"

    class Source(models.TextChoices):
        HELPFUL = "helpful", "marked helpful"
        WRONG = "wrong", "marked wrong"
        RECURRENCE = "recurrence", "closed out as a recurrence"
        REUSE = "reuse", "its fix worked again"
        CLOSEOUT = "closeout", "searched before this closeout"

    # The text stays out of the journal, so that erasing it here is enough.
    JOURNAL = Journal(key=("id",), values=("effect", "source", "actor_name"))

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # One of the two.
    thread = models.ForeignKey(Thread, models.CASCADE, null=True, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    # Blank once it has been erased.
    text = models.TextField()
    effect = models.TextField(choices=Effect, default=Effect.FORGOTTEN)
    source = models.TextField(choices=Source)
    actor_name = models.TextField()
    at = models.DateTimeField(default=timezone.now)
