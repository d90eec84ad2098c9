from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.models import Project
from memory.models import Journal, Memory


class Runbook(models.Model):
    """What a runbook is for and where it is from. Its text, history and state are its fact's."""

    JOURNAL = Journal(
        key=("fact_id",),
        values=("services", "alerts", "source_url", "source_name", "as_imported", "fix_id"),
    )

    fact = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="runbook")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    number = models.IntegerField()
    # Names, which keep leading to a service after it is renamed or merged.
    services = ArrayField(models.TextField(), default=list)
    alerts = ArrayField(models.TextField(), default=list)
    source_url = models.TextField(default="")
    source_name = models.TextField(default="")
    # A hash of each field as its file last had it, to tell the file's changes from people's.
    as_imported = models.JSONField(default=dict)
    # The fix that it was made from.
    fix = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_runbook")]

    @property
    def label(self) -> str:
        return f"RB-{self.number}"
