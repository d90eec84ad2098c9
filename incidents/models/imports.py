"""An import while it is under way, and its report afterwards.

The upload itself is never stored. What was read from it is, redacted, until it has been filed.
"""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models import ApiKey, Project
from foundation.models import PublicModel
from incidents.models.incident import Incident


class Import(PublicModel):
    class Status(models.TextChoices):
        CHECKING = "checking"  # working out what confirming would do
        PREVIEW = "preview"
        RUNNING = "running"
        NEEDS_ANSWER = "needs_answer"
        DONE = "done"
        UNDOING = "undoing"
        UNDONE = "undone"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.TextField(default="")
    status = models.TextField(choices=Status)
    as_drafts = models.BooleanField(default=False)
    # The worker acts for whoever last confirmed or undid it.
    actor_name = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    key = models.ForeignKey(ApiKey, models.SET_NULL, null=True, related_name="+")
    channel = models.TextField()
    session_id = models.TextField(default="")
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    # One for each slice of work that has been filed and not undone, oldest first.
    change_ids = models.JSONField(default=list)
    # Facts and incidents that undoing left alone, since people had changed them.
    kept = models.IntegerField(default=0)

    @property
    def is_preview(self) -> bool:
        return self.status in (self.Status.CHECKING, self.Status.PREVIEW)

    @property
    def is_working(self) -> bool:
        return self.status in (self.Status.CHECKING, self.Status.RUNNING, self.Status.UNDOING)


class ImportFile(PublicModel):
    class Status(models.TextChoices):
        READ = "read"
        SKIPPED = "skipped"
        FAILED = "failed"

    batch = models.ForeignKey(Import, models.CASCADE, related_name="files")
    position = models.IntegerField()
    name = models.TextField()
    format = models.TextField(default="")
    status = models.TextField(choices=Status, default=Status.READ)
    message = models.TextField(default="")
    redacted = models.JSONField(default=list)
    source_url = models.TextField(default="")
    # For the incidents that name none.
    service = models.TextField(default="")
    # Of a table, in order: [{"name", "field", "example"}].
    columns = models.JSONField(default=list)
    date_order = models.TextField(default="")
    # A date whose day and month cannot be told apart, while `date_order` is blank.
    unsure_date = models.TextField(default="")


class ImportItem(models.Model):
    """One incident to be: a document, a row or an episode. Or a run of lines of an export."""

    class Outcome(models.TextChoices):
        PENDING = "pending"
        CREATED = "created"
        UPDATED = "updated"
        UNCHANGED = "unchanged"
        WAITING = "waiting"  # for an answer about its date
        SKIPPED = "skipped"
        FAILED = "failed"

    id = models.BigAutoField(primary_key=True)
    batch = models.ForeignKey(Import, models.CASCADE, related_name="items", db_index=False)
    file = models.ForeignKey(ImportFile, models.CASCADE, related_name="items")
    row = models.IntegerField(null=True)
    # {"record": …}, {"cells": …, "problem": …} or {"lines": …}; null once it has been filed.
    content: Any = models.JSONField(null=True)
    corrections = models.JSONField(default=dict)
    # In a preview, what confirming would do.
    outcome = models.TextField(choices=Outcome, default=Outcome.PENDING)
    message = models.TextField(default="")
    external_id = models.TextField(default="")
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["batch", "outcome", "id"], name="import_item_by_outcome"),
            models.Index(fields=["batch", "external_id"], name="import_item_by_external_id"),
        ]
