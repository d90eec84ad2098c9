from django.db import models

from accounts.models import ApiKey, Project
from foundation.models import PublicModel


class KeyChange(PublicModel):
    """A change that was made with an API key, so that a lead can find and undo it.

    Its id is the change's.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="+", db_index=False)
    session_id = models.TextField(default="")
    operation = models.TextField()
    at = models.DateTimeField()
    # How many facts it deleted or archived.
    removed = models.IntegerField(default=0)
    # It is part of a large deletion that awaits a lead; a lead has accepted or undone it.
    announced = models.BooleanField(default=False)
    answered = models.BooleanField(default=False)
    # Set when a lead asks for it to be undone; `undone_at` follows when that has been done.
    undo_id = models.UUIDField(null=True)
    undone_by = models.TextField(default="")
    undone_at = models.DateTimeField(null=True)
    # How many of its items stayed, since someone else had changed them.
    stayed = models.IntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["project", "-at"], name="key_change_by_time"),
            models.Index(fields=["key", "at"], name="key_change_by_key"),
            models.Index(fields=["project"], condition=models.Q(announced=True), name="announced"),
        ]
