from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models import Organisation, Project
from foundation.models import PublicModel
from incidents.models.alerts import Alert
from incidents.models.incident import Incident
from incidents.models.notifications import Destination


class SlackApp(PublicModel):
    """An organisation's app in its Slack workspace. It lasts for as long as a project uses it."""

    organisation = models.OneToOneField(Organisation, models.CASCADE, related_name="+")
    # The project that set it up, and those that have mapped a channel since.
    projects = models.ManyToManyField(Project, related_name="+", db_table="incidents_slackuse")
    team_id = models.TextField()
    team_name = models.TextField()
    # Unique, since Slack sends each event to only one of an app's connections.
    bot_id = models.TextField(unique=True)
    bot_user_id = models.TextField()
    sealed_bot_token = models.TextField()
    # One of these two is set: the first for signed HTTP, the second for Socket Mode.
    sealed_signing_secret = models.TextField(default="")
    sealed_app_token = models.TextField(default="")
    # For a workspace in which a bot may not read threads.
    sealed_user_token = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
    last_heard_at = models.DateTimeField(null=True)


class SlackChannel(PublicModel):
    """A channel that shows one project. Its destination holds its name and its notices."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    app = models.ForeignKey(SlackApp, models.CASCADE, related_name="channels", db_index=False)
    destination = models.OneToOneField(Destination, models.CASCADE, related_name="+")
    slack_id = models.TextField()
    # As Slack last said. Only shown: Slack is asked again before anything is sent.
    is_shared = models.BooleanField(default=False)
    allows_outsiders = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "slack_id"], name="one_project")]


class SlackThread(models.Model):
    """What a thread in Slack is about. It holds no text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    # Slack's id, so that the thread is still known after its channel is mapped again.
    channel = models.TextField()
    ts = models.TextField()
    alert = models.ForeignKey(Alert, models.SET_NULL, null=True, related_name="+")
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="+")
    # How the alert stood when the thread was last told.
    told = models.JSONField(default=dict)
    # Slack's time of the last message, or edit, that its incident holds.
    saved_through = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "channel", "ts"], name="one_slack_thread")
        ]


class SlackAccount(PublicModel):
    """A Slack user, and the member who signed in to say that it is theirs."""

    app = models.ForeignKey(SlackApp, models.CASCADE, related_name="accounts", db_index=False)
    slack_id = models.TextField()
    name = models.TextField()
    # None while the link that they were sent has not been used.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    offer_digest = models.TextField(default="", db_index=True)
    offered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "slack_id"], name="one_member")]


class SlackTask(PublicModel):
    """Something that was asked in Slack and acknowledged. Its key stays, so that it acts once."""

    app = models.ForeignKey(SlackApp, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    # Redacted, and sealed because it holds an address to reply to. Blank once it is done.
    sealed_work = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "key"], name="one_slack_task")]
