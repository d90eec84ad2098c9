from django.db import models

from accounts.models import Project
from foundation.models import PublicModel
from incidents.models.incident import Incident
from memory.models import Journal, Memory

DESCRIPTIVE_COLUMNS = (
    *("error_category", "response_code", "severity", "host", "endpoint"),
    *("fix_type", "component_type"),
)


class Attempt(PublicModel):
    """One try. Its words are facts, so history, search and purge treat them like any other.

    Only a try that worked has a root cause and a fix. Any other's fix is a ruled-out item, which
    no route can present as advice, and its diagnosis a hypothesis. The attempt goes with its
    symptom: it belongs to that fact's incident and shares its state, so undoing a merge or an
    archive needs no second record.
    """

    RESOLVED = "resolved"
    FAILED = "failed"
    JOURNAL = Journal(key=("id",), values=("outcome",))

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # Where it was made. After a merge it is listed under `symptom.thread`.
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="+")
    iteration = models.IntegerField()
    outcome = models.TextField()
    symptom = models.OneToOneField(Memory, models.CASCADE, related_name="attempt")
    diagnosis = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    fix = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    reused_fix = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="+")
    error_category = models.TextField(default="")
    response_code = models.TextField(default="")
    severity = models.TextField(default="")
    host = models.TextField(default="")
    endpoint = models.TextField(default="")
    fix_type = models.TextField(default="")
    component_type = models.TextField(default="")
    # Sampler, test case and step, manifest excerpt and the like.
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField()

    @property
    def facts(self) -> list[Memory]:
        return [fact for fact in (self.symptom, self.diagnosis, self.fix) if fact]

    @property
    def worked(self) -> bool:
        return self.outcome == self.RESOLVED

    @property
    def error_pattern(self) -> str:
        return f"ErrorPattern({self.error_category}/{self.response_code or '*'})"

    @property
    def fix_pattern(self) -> str:
        return f"FixPattern({self.fix_type}/{self.component_type or '*'})"
