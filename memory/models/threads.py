from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.models import Membership, Project
from foundation.models import PublicModel
from memory.models.authorship import Authorship
from memory.models.services import Service
from memory.models.vocabulary import State


class Thread(PublicModel):
    """The facts of one investigation or conversation."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="threads")
    conversation_id = models.TextField()
    label = models.TextField(default="")
    title = models.TextField(default="")
    service = models.ForeignKey(Service, models.PROTECT, null=True, related_name="threads")
    environment = models.TextField(default="")
    topics = ArrayField(models.TextField(), default=list)
    metadata = models.JSONField(default=dict)
    # Never searched and shown only as history: its facts may have been corrected since.
    filed_text = models.TextField(default="")
    # Only leads and those with a Clearance see it. It is no part of a revision: it has no past.
    restricted = models.BooleanField(default=False, db_default=False)
    is_open = models.BooleanField(default=True)
    state = models.TextField(choices=State, default=State.CURRENT)
    state_reason = models.TextField(default="")
    superseded_by = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    author = models.TextField()
    revision = models.IntegerField(default=0)
    occurred_at = models.DateTimeField()
    recorded_at = models.DateTimeField()
    # The last change to the thread or to any of its facts.
    active_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "conversation_id"], name="one_conversation")
        ]
        indexes = [
            models.Index(fields=["project", "-occurred_at"], name="thread_by_time"),
            models.Index(fields=["project", "-active_at"], name="thread_by_activity"),
            # Every recall asks whether there are any.
            models.Index(fields=["project"], condition=models.Q(state="draft"), name="drafts"),
            models.Index(
                fields=["project"], condition=models.Q(restricted=True), name="restricted"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.label} {self.title}".strip() or self.conversation_id


class Clearance(models.Model):
    """A member who may see a restricted thread. It ends with their membership."""

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="clearances", db_index=False)
    member = models.ForeignKey(Membership, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["thread", "member"], name="one_clearance")]


class ThreadRevision(Authorship):
    """A thread's whole state after a change, with the fields of its subclass, if it has one."""

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="revisions", db_index=False)
    model = models.TextField()
    snapshot = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["thread", "number"], name="one_thread_revision")
        ]
