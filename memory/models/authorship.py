from django.db import models


class Authorship(models.Model):
    """Who wrote a revision, and why. Names are text, so that they outlive accounts."""

    number = models.IntegerField()
    # Revisions made together share this id, and are undone together.
    change_id = models.UUIDField(db_index=True)
    operation = models.TextField()
    reason = models.TextField(default="")
    actor_name = models.TextField()
    session_id = models.TextField(default="")
    tool_call_id = models.TextField(default="")
    at = models.DateTimeField()

    class Meta:
        abstract = True
