from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Project
from foundation.models import PublicModel
from incidents.models.incident import Incident


class Sender(models.TextChoices):
    ALERTMANAGER = "alertmanager", "Alertmanager"
    GRAFANA = "grafana", "Grafana"
    PAGERDUTY = "pagerduty", "PagerDuty"
    SENTRY = "sentry", "Sentry"
    GENERIC = "generic", "Generic JSON"


class Opens(models.TextChoices):
    NEVER = "never", "Never"
    CRITICAL = "critical", "For critical alerts"
    ALWAYS = "always", "For every alert"


class AlertSource(PublicModel):
    """One incoming webhook."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.TextField()
    kind = models.TextField(choices=Sender)
    # Checking a signature needs the secret itself, so a hash will not do.
    sealed_secret = models.TextField(default="")
    opens_investigation = models.TextField(choices=Opens, default=Opens.NEVER)
    created_at = models.DateTimeField(default=timezone.now)
    last_received_at = models.DateTimeField(null=True)
    # The rest is a generic source's: its FieldMapping, and a redacted delivery to try that on.
    mapping = models.JSONField(null=True)
    sample = models.JSONField(null=True)
    # How many held deliveries had to make room for later ones.
    dropped = models.IntegerField(default=0)
    # Amazon SNS's link to confirm a subscription, which holds a token.
    sealed_confirmation = models.TextField(default="")


class HeldDelivery(models.Model):
    """What a generic source was sent and could not read, redacted, until its mapping can."""

    source = models.ForeignKey(AlertSource, models.CASCADE, related_name="held_deliveries")
    document = models.JSONField()
    reason = models.TextField()
    received_at = models.DateTimeField()


class Alert(PublicModel):
    """One problem as a person sees it: its repeats, and the storm around it, folded together."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    title = models.TextField()
    service = models.TextField(default="")
    environment = models.TextField(default="")
    # Where it fires, as far as its labels say: {"cluster": …, "namespace": …}.
    place = models.JSONField(default=dict)
    severity = models.TextField(default="")
    links = models.JSONField(default=list)  # AlertLinks, gathered from its firings
    # It takes whatever fires while too much is firing, on any service.
    is_storm = models.BooleanField(default=False)
    started_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True)
    # By our clock: when it was first heard of, and when a firing last began or ended.
    received_at = models.DateTimeField()
    changed_at = models.DateTimeField()
    wants_investigation = models.BooleanField(default=False)
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="alerts")
    # What recall found. Only ids are kept, so a later correction shows here too.
    symptoms_recalled = models.IntegerField(default=0)
    precedents = models.JSONField(default=list)  # [{"id": …, "score": …}], best first
    known_fix_id = models.UUIDField(null=True)
    runbooks = models.JSONField(default=list)  # [{"id": …, "path": …, "score": …, "why": …}]
    # The follow-ups that were open from earlier times when it fired.
    follow_up_ids = ArrayField(models.UUIDField(), default=list)

    class Meta:
        indexes = [models.Index(fields=["project", "-changed_at"], name="alert_by_change")]


class Firing(models.Model):
    """One of the sender's alerts, from its start to its end, however often it is sent."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="firings")
    source = models.ForeignKey(AlertSource, models.SET_NULL, null=True, db_index=False)
    fingerprint = models.TextField()
    name = models.TextField()
    text = models.TextField()
    labels = models.JSONField(default=dict)
    url = models.TextField(default="")
    severity = models.TextField(default="")
    # A hash of the key of Alertmanager's or Grafana's group.
    group = models.TextField(default="")
    started_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True)
    # When its sender last spoke of it, for those whose alerts change as they go.
    told_at = models.DateTimeField(null=True)
    # When silence will end it. Equal to `resolved_at` if its end was presumed, not reported.
    lapses_at = models.DateTimeField(null=True)
    # Whether the alert's investigation has been told of it.
    filed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source", "fingerprint", "started_at"], name="one_firing"
            )
        ]
        indexes = [
            models.Index(
                fields=["source", "group"],
                condition=models.Q(resolved_at=None),
                name="open_firings",
            )
        ]


class Truncation(models.Model):
    """That a sender left alerts out of a group's deliveries, which may belong to this alert."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="truncations")
    source = models.ForeignKey(AlertSource, models.SET_NULL, null=True)
    group = models.TextField()
    # The most that one delivery left out.
    omitted = models.IntegerField()
    # Until then they may be firing. None once they are known, or presumed, to be over.
    lapses_at = models.DateTimeField(null=True)
