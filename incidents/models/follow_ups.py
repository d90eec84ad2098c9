from django.db import models

from accounts.models import Project
from memory.models import Journal, Memory


class FollowUp(models.Model):
    """Work that an incident left to do. Its words are a `next_step` fact of that incident."""

    class Status(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        DROPPED = "dropped"

    JOURNAL = Journal(
        key=("fact_id",), values=("owner", "status", "due", "ticket", "note", "as_filed")
    )

    fact = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="follow_up")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # A person or a team, who need not be a member.
    owner = models.TextField(default="")
    status = models.TextField(choices=Status, default=Status.OPEN)
    due = models.DateField(null=True)
    # A web address, or a key such as OPS-12.
    ticket = models.TextField(default="")
    # Whatever else its source said of it, such as a priority.
    note = models.TextField(default="")
    # A hash of each field as its source last had it, to tell the source's changes from people's.
    as_filed = models.JSONField(default=dict)
