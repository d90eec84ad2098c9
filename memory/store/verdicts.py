"""What was said of a held wording says nothing of the one that comes back in its place."""

from datetime import datetime

from memory.models import Memory, Reuse, RowRevision
from memory.store.changes import Change


def take_back_verdicts(change: Change, fix: Memory, since: datetime) -> None:
    said = RowRevision.objects.filter(
        project=fix.project_id, model=Reuse._meta.label, key__fix_id=str(fix.pk), at__gt=since
    )
    for row in said.exclude(change_id=change.id).order_by("-pk"):
        change.save_row(Reuse, row.key, row.before)
    # An attempt's reuse is in no journal.
    for key in Reuse.objects.filter(fix=fix, entry__recorded_at__gt=since).values(
        *Reuse.JOURNAL.key
    ):
        change.save_row(Reuse, dict(key), None)
