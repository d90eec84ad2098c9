from django.db import models
from django.utils import timezone

from accounts.models import Project
from foundation.models import PublicModel


class Service(PublicModel):
    project = models.ForeignKey(Project, models.CASCADE, related_name="services")
    name = models.TextField()
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # What a merge moved, so that it can be undone: {"change": id, "aliases": [id, …]}.
    merge_record = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class ServiceAlias(PublicModel):
    """Every name that a service answers to, its own included."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    service = models.ForeignKey(Service, models.CASCADE, related_name="aliases")
    name = models.TextField()
    # The name without case, hyphens, underscores and spaces.
    key = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_alias")]
