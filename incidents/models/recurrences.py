from django.db import models

from accounts.models import Project
from incidents.models.incident import Incident
from memory.models import Journal


class Placement(models.Model):
    """Where the worker put an incident among recurring problems. It can always be made again."""

    incident = models.OneToOneField(Incident, models.CASCADE, primary_key=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # The embedding model, and a digest of the words that were embedded and judged.
    model = models.TextField()
    digest = models.TextField()
    # Vectors of 16-bit floats. There is no cause's where no cause is known.
    cause = models.BinaryField(null=True)
    symptom = models.BinaryField()
    # Shared by the incidents of one group; null for one that stands alone.
    group = models.UUIDField(null=True)
    # Whether its cause, though near, seems not to be quite the group's.
    is_odd = models.BooleanField(default=False)


class CauseVerdict(models.Model):
    """That the judge has seen two incidents as they are placed now."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    first = models.ForeignKey(Placement, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Placement, models.CASCADE, related_name="+")
    # That they share a cause; null if either has none.
    log_odds = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_verdict")]


class PatternChoice(models.Model):
    """What a lead said of an incident and a pattern, which is known by a key of its own."""

    class Says(models.TextChoices):
        # It was in the pattern when a lead first changed that; later recurrences follow it there.
        SEEN = "seen"
        ADDED = "added"
        REMOVED = "removed"

    JOURNAL = Journal(key=("incident_id", "pattern"), values=("says",))

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="+", db_index=False)
    pattern = models.UUIDField()
    says = models.TextField(choices=Says)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["incident", "pattern"], name="one_choice")]


class PatternName(models.Model):
    JOURNAL = Journal(key=("pattern",), values=("name",))

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    pattern = models.UUIDField()
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "pattern"], name="one_name")]
