from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from accounts.models import Project
from incidents.models.incident import Incident


class Reading(models.Model):
    """What the reader chose in an incident's facts. It holds places and hashes, and no text.

    So a correction or a purge leaves nothing behind here, and it can always be made again.
    """

    incident = models.OneToOneField(Incident, models.CASCADE, primary_key=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # Fact id -> a checksum of the wording that was read. A choice lapses when that changes.
    wordings = models.JSONField(default=dict)
    # Kind -> [[fact id, start, end], …]
    places = models.JSONField(default=dict)
    # Ids of facts that are not what their kind says, such as a template's words under "Fix".
    doubted = models.JSONField(default=list)
    # Hashes of a document's sentences, by which a team's template is recognised; and of those
    # that the summary rests on.
    lines = ArrayField(models.BigIntegerField(), default=list)
    relied_on = ArrayField(models.BigIntegerField(), default=list)
    # What an LLM is still to be asked, and what it chose: a `Question` and an `Answer`.
    question = models.JSONField(null=True)
    answer = models.JSONField(null=True)

    class Meta:
        indexes = [GinIndex(fields=["lines"], name="reading_by_line")]
