from django.db import models

from accounts.models import Project
from memory.models.facts import Memory
from memory.models.journal import Journal
from memory.models.threads import Thread


class Reuse(models.Model):
    """That a fix was tried again in a thread. A fix's track record is counted from these."""

    JOURNAL = Journal(key=("fix_id", "thread_id", "entry_id"), values=("worked",))

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    fix = models.ForeignKey(Memory, models.CASCADE, related_name="reuses", db_index=False)
    # Where it was said. A merged thread's reuses count for the thread that it was merged into.
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="+")
    # An attempt's own record of what it tried; the reuse counts while that stands.
    # Null for a closeout's verdict, of which a thread has one for each fix.
    entry = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    # Null while the attempt is undecided.
    worked = models.BooleanField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["fix", "thread", "entry"], nulls_distinct=False, name="one_reuse"
            )
        ]
