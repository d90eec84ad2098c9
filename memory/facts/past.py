"""The memory as it stood at an earlier time."""

from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from memory.models import Revision


def revisions_at(moment: datetime) -> QuerySet[Revision]:
    """Each fact's last revision up to `moment`. The caller narrows it to a project."""
    earlier = Revision.objects.filter(at__lte=moment)
    later = earlier.filter(memory=OuterRef("memory"), number__gt=OuterRef("number"))
    return earlier.filter(~Exists(later))
