"""What search runs on. All of it can be rebuilt from facts and threads."""

from django.db import models
from pgvector.django import HalfVectorField

from accounts.models import Project
from memory.models.facts import Memory
from memory.models.threads import Thread


class CurrentTransaction(models.Func):
    template = "txid_current()"
    output_field = models.BigIntegerField()


class Passage(models.Model):
    """A piece of a fact or, without a fact, a thread's title. Only a purge alters its text."""

    TITLE = "title"
    # A cue's words, by its effect. They belong to a fact or a thread, but are no part of it.
    CUES = ("finds", "avoids")

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="passages")
    thread = models.ForeignKey(Thread, models.CASCADE, null=True, related_name="passages")
    # The fact's kind, TITLE or one of CUES.
    kind = models.TextField()
    text = models.TextField()
    # Keyword terms, joined by spaces.
    terms = models.TextField()
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True)
    # Set by every write, so that a process can ask what has changed since it last looked.
    changed_in = models.BigIntegerField(db_default=CurrentTransaction())

    class Meta:
        indexes = [models.Index(fields=["project", "changed_in"], name="passage_by_change")]


class TokeniserVersion(models.Model):
    """One row: the version of the rules that passages were last cut and tokenised by."""

    number = models.IntegerField()


class EmbeddingModel(models.Model):
    """A model that has vectors here. There are two while one takes over from another."""

    id = models.AutoField(primary_key=True)
    name = models.TextField(unique=True)
    dimensions = models.IntegerField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Embedding(models.Model):
    pk = models.CompositePrimaryKey("passage_id", "model_id")
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="embeddings", db_index=False)
    model = models.ForeignKey(EmbeddingModel, models.CASCADE, related_name="+", db_index=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    # Of unit length, so that the inner product is the cosine. Its size depends on the model.
    vector = HalfVectorField()

    class Meta:
        indexes = [models.Index(fields=["project", "model"], name="embedding_by_project")]
