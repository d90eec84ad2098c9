from dataclasses import dataclass, field
from typing import Any

from django.db import models

from accounts.models import Project


@dataclass(frozen=True)
class Journal:
    """How a change records a model's rows. The model holds it as `JOURNAL`."""

    # The columns that tell one row from another, and those that a change may set.
    key: tuple[str, ...]
    values: tuple[str, ...]
    # Rows without these values are not a change's to keep, and count as absent.
    fixed: dict[str, Any] = field(default_factory=dict)


class RowRevision(models.Model):
    """What a change did to a row that has no history of its own, such as a link, for undoing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    change_id = models.UUIDField(db_index=True)
    operation = models.TextField()
    actor_name = models.TextField()
    at = models.DateTimeField()
    model = models.TextField()
    key = models.JSONField()
    # Null where the row did not exist.
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
