"""An import while it is under way, and its report afterwards.

The upload itself is never stored. What was read from it is, redacted, until it has been filed.
After that only hashes and the names of what people chose remain, for the next import of it.
"""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models import ApiKey, Project
from foundation.models import PublicModel
from incidents.models.incident import Incident
from incidents.models.runbooks import Runbook


class Import(PublicModel):
    class Status(models.TextChoices):
        CHECKING = "checking"  # working out what confirming would do
        PREVIEW = "preview"
        RUNNING = "running"
        NEEDS_ANSWER = "needs_answer"
        DONE = "done"
        UNDOING = "undoing"
        UNDONE = "undone"

    # Confirmed and not taken back: what people chose in these holds for later imports.
    STANDING = (Status.RUNNING, Status.NEEDS_ANSWER, Status.DONE)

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
    confirmed_at = models.DateTimeField(null=True)
    # One for each slice of work that has been filed and not undone, oldest first.
    change_ids = models.JSONField(default=list)
    # The incidents that undoing left, since they had been changed: how many, and which.
    kept = models.IntegerField(default=0)
    kept_ids = models.JSONField(default=list)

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
    # What people chose, as against what was guessed: "mapping", "date_order", "service", "skip".
    choices = models.JSONField(default=dict)
    # The names of the choices that came from an earlier import.
    remembered = models.JSONField(default=list)
    # It takes nothing over from earlier imports.
    fresh = models.BooleanField(default=False)


class ImportItem(models.Model):
    """One record to be: a document, a row or an episode. Or a run of lines of an export."""

    class Outcome(models.TextChoices):
        PENDING = "pending"
        CREATED = "created"
        UPDATED = "updated"
        UNCHANGED = "unchanged"
        WAITING = "waiting"  # for an answer about its date
        SKIPPED = "skipped"
        FAILED = "failed"

    class Type(models.TextChoices):
        INCIDENT = "incident"
        RUNBOOK = "runbook"

    id = models.BigAutoField(primary_key=True)
    batch = models.ForeignKey(Import, models.CASCADE, related_name="items", db_index=False)
    file = models.ForeignKey(ImportFile, models.CASCADE, related_name="items")
    row = models.IntegerField(null=True)
    # {"record": …}, {"cells": …, "problem": …} or {"lines": …}; null once it has been filed.
    content: Any = models.JSONField(null=True)
    # What was typed in this preview; empty once it has been filed.
    corrections = models.JSONField(default=dict)
    # What outlasts filing; see incidents.imports.corrections.
    choices = models.JSONField(default=dict)
    # The names of the corrections that came from an earlier import, or from the incident.
    remembered = models.JSONField(default=list)
    # See incidents.imports.marks.
    content_mark = models.TextField(default="")
    heading_mark = models.TextField(default="")
    # In a preview, what confirming would do.
    outcome = models.TextField(choices=Outcome, default=Outcome.PENDING)
    message = models.TextField(default="")
    external_id = models.TextField(default="")
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="+")
    type = models.TextField(choices=Type, default=Type.INCIDENT, db_default=Type.INCIDENT)
    # What a person said that it is, in this import or an earlier one.
    chosen_type = models.TextField(default="", db_default="")
    runbook = models.ForeignKey(Runbook, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["batch", "outcome", "id"], name="import_item_by_outcome"),
            models.Index(fields=["batch", "external_id"], name="import_item_by_external_id"),
            models.Index(fields=["content_mark"], name="import_item_by_content"),
            models.Index(fields=["heading_mark"], name="import_item_by_heading"),
        ]
