from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Project
from foundation.models import PublicModel
from memory.models.authorship import Authorship
from memory.models.services import Service
from memory.models.threads import Thread
from memory.models.vocabulary import Basis, Kind, Origin, State


class FactFields(models.Model):
    """A fact's state. Memory and Revision share these columns, so one filter serves both."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    thread = models.ForeignKey(Thread, models.PROTECT, null=True, related_name="%(class)s_set")
    service = models.ForeignKey(Service, models.PROTECT, null=True, related_name="+")
    environment = models.TextField(default="")
    kind = models.TextField(choices=Kind, default=Kind.NOTE)
    text = models.TextField()
    # Why a ruled-out item was ruled out.
    evidence = models.TextField(default="")
    topics = ArrayField(models.TextField(), default=list)
    # [{"type": "commit", "value": "…"}]
    references = models.JSONField(default=list)
    metadata = models.JSONField(default=dict)
    origin = models.TextField(choices=Origin, default=Origin.WRITTEN)
    basis = models.TextField(choices=Basis, default=Basis.STATED)
    # Its place among the facts that were written together.
    position = models.IntegerField(default=0)
    author = models.TextField()

    # mem0's scope.
    user_id = models.TextField(default="")
    agent_id = models.TextField(default="")
    app_id = models.TextField(default="")
    run_id = models.TextField(default="")

    state = models.TextField(choices=State, default=State.CURRENT)
    state_reason = models.TextField(default="")
    superseded_by = models.ForeignKey(
        "Memory", models.PROTECT, null=True, related_name="+", db_index=False
    )
    # A hypothesis whose incident has closed: still listed, but out of default recall.
    lapsed = models.BooleanField(default=False)
    worked_count = models.IntegerField(default=0)
    failed_count = models.IntegerField(default=0)
    # The current threads that reused this fix, counted from Reuse by `memory.store.derived`.
    worked_in = ArrayField(models.UUIDField(), default=list)
    failed_in = ArrayField(models.UUIDField(), default=list)
    verified_by = models.TextField(default="")
    # An agent asked for verification, which a lead has yet to give.
    verification_asked_by = models.TextField(default="")
    # The agent's change because of which it awaits a lead. See `memory.store.holds`.
    held_in = models.UUIDField(null=True)

    occurred_at = models.DateTimeField()
    recorded_at = models.DateTimeField()
    edited_at = models.DateTimeField(null=True)
    verified_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


FACT_COLUMNS = [field.attname for field in FactFields._meta.fields]


def _by_successor(name: str) -> models.Index:
    """Without it, deleting a project would scan the table once for each of its facts."""
    superseded = models.Q(superseded_by__isnull=False)
    return models.Index(fields=["superseded_by"], condition=superseded, name=name)


def _of_reused_fixes(name: str) -> models.Index:
    reused = models.Q(worked_count__gt=1) | models.Q(failed_count__gt=0)
    return models.Index(fields=["project"], condition=reused, name=name)


class Memory(PublicModel, FactFields):
    """One fact. Write it only through `memory.store.changes`, which keeps history and search."""

    revision = models.IntegerField(default=0)
    # Of the normalised kind, text and evidence: now, and as first written.
    fingerprint = models.TextField()
    first_fingerprint = models.TextField()
    purged = models.BooleanField(default=False)
    use_count = models.IntegerField(default=0)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "-recorded_at"], name="memory_by_time"),
            models.Index(fields=["fingerprint"], name="memory_by_fingerprint"),
            _of_reused_fixes("reused_fixes"),
            models.Index(
                fields=["service"],
                condition=models.Q(state="current", kind__in=["constraint", "gotcha"]),
                name="standing_facts",
            ),
            _by_successor("memory_by_successor"),
            models.Index(fields=["project"], condition=~models.Q(held_in=None), name="held_facts"),
        ]

    def __str__(self) -> str:
        return self.text[:80]


class Revision(FactFields, Authorship):
    """A fact's whole state after a change. Only a purge ever alters one."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "number"], name="one_revision")]
        indexes = [
            models.Index(fields=["project", "at"], name="revision_by_time"),
            _by_successor("revision_by_successor"),
            _of_reused_fixes("revisions_of_reused_fixes"),
        ]

    def as_fact(self) -> Memory:
        """The fact as it stood then; for reading, not for saving."""
        fact = Memory(
            id=self.memory_id,
            revision=self.number,
            **{column: getattr(self, column) for column in FACT_COLUMNS},
        )
        fact.project, fact.thread, fact.service = self.project, self.thread, self.service
        return fact
