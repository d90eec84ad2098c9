import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("memory", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("memory.memory",),
        ),
        migrations.CreateModel(
            name="AlertSource",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("alertmanager", "Alertmanager"),
                            ("grafana", "Grafana"),
                            ("pagerduty", "PagerDuty"),
                        ]
                    ),
                ),
                ("sealed_secret", models.TextField(default="")),
                (
                    "opens_investigation",
                    models.TextField(
                        choices=[
                            ("never", "Never"),
                            ("critical", "For critical alerts"),
                            ("always", "For every alert"),
                        ],
                        default="never",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_received_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("iteration", models.IntegerField()),
                ("outcome", models.TextField()),
                ("error_category", models.TextField(default="")),
                ("response_code", models.TextField(default="")),
                ("severity", models.TextField(default="")),
                ("host", models.TextField(default="")),
                ("endpoint", models.TextField(default="")),
                ("fix_type", models.TextField(default="")),
                ("component_type", models.TextField(default="")),
                ("details", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField()),
                (
                    "diagnosis",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "fix",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "reused_fix",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "symptom",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempt",
                        to="memory.memory",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Destination",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                (
                    "channel",
                    models.TextField(
                        choices=[("slack", "Slack-compatible webhook"), ("email", "E-mail")]
                    ),
                ),
                ("sealed_address", models.TextField()),
                ("shown_as", models.TextField()),
                (
                    "notices",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(
                            choices=[
                                ("briefing", "Alert briefings"),
                                ("closeout", "Closeout reminders"),
                                ("audit", "Monthly audit"),
                            ]
                        ),
                        size=None,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField(default="")),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("checking", "Checking"),
                            ("preview", "Preview"),
                            ("running", "Running"),
                            ("needs_answer", "Needs Answer"),
                            ("done", "Done"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ]
                    ),
                ),
                ("as_drafts", models.BooleanField(default=False)),
                ("actor_name", models.TextField()),
                ("channel", models.TextField()),
                ("session_id", models.TextField(default="")),
                ("author", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("change_ids", models.JSONField(default=list)),
                ("kept", models.IntegerField(default=0)),
                (
                    "key",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="accounts.apikey",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ImportFile",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.IntegerField()),
                ("name", models.TextField()),
                ("format", models.TextField(default="")),
                (
                    "status",
                    models.TextField(
                        choices=[("read", "Read"), ("skipped", "Skipped"), ("failed", "Failed")],
                        default="read",
                    ),
                ),
                ("message", models.TextField(default="")),
                ("redacted", models.JSONField(default=list)),
                ("source_url", models.TextField(default="")),
                ("service", models.TextField(default="")),
                ("columns", models.JSONField(default=list)),
                ("date_order", models.TextField(default="")),
                ("unsure_date", models.TextField(default="")),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="incidents.import",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Incident",
            fields=[
                (
                    "thread_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="memory.thread",
                    ),
                ),
                ("number", models.IntegerField(db_index=True)),
                ("external_id", models.TextField(db_index=True, default="")),
                ("source_url", models.TextField(default="")),
                ("system", models.TextField(default="")),
                ("severity", models.TextField(default="")),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("resolved", "Resolved"),
                            ("closed", "Closed"),
                        ],
                        default="open",
                    ),
                ),
                ("outcome", models.TextField(default="")),
                ("assignee", models.TextField(default="")),
                ("ended_at", models.DateTimeField(null=True)),
                ("details", models.JSONField(default=dict)),
                (
                    "resolving_attempt",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="incidents.attempt",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            bases=("memory.thread",),
        ),
        migrations.AddField(
            model_name="attempt",
            name="incident",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="incidents.incident",
            ),
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.TextField()),
                ("service", models.TextField(default="")),
                ("environment", models.TextField(default="")),
                ("severity", models.TextField(default="")),
                ("is_storm", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField()),
                ("resolved_at", models.DateTimeField(null=True)),
                ("received_at", models.DateTimeField()),
                ("changed_at", models.DateTimeField()),
                ("wants_investigation", models.BooleanField(default=False)),
                ("symptoms_recalled", models.IntegerField(default=0)),
                ("precedents", models.JSONField(default=list)),
                ("known_fix_id", models.UUIDField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="alerts",
                        to="incidents.incident",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fix",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("incidents.entry",),
        ),
        migrations.CreateModel(
            name="RootCause",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("incidents.entry",),
        ),
        migrations.CreateModel(
            name="RuledOutItem",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("incidents.entry",),
        ),
        migrations.CreateModel(
            name="Symptom",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("incidents.entry",),
        ),
        migrations.CreateModel(
            name="WarningSign",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("incidents.entry",),
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("notice", models.TextField()),
                ("subject_id", models.UUIDField()),
                ("is_reminder", models.BooleanField(default=False)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("dropped", "Dropped"),
                        ],
                        default="pending",
                    ),
                ),
                ("attempts", models.IntegerField(default=0)),
                ("error", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "destination",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="incidents.destination",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("status", "pending")),
                        fields=["due_at"],
                        name="delivery_due",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("destination", "notice", "subject_id", "is_reminder"),
                        name="one_delivery",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Firing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.TextField()),
                ("name", models.TextField()),
                ("text", models.TextField()),
                ("labels", models.JSONField(default=dict)),
                ("url", models.TextField(default="")),
                ("started_at", models.DateTimeField()),
                ("resolved_at", models.DateTimeField(null=True)),
                ("filed", models.BooleanField(default=False)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="firings",
                        to="incidents.alert",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="incidents.alertsource",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("source", "fingerprint", "started_at"), name="one_firing"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ImportItem",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("row", models.IntegerField(null=True)),
                ("content", models.JSONField(null=True)),
                ("corrections", models.JSONField(default=dict)),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("pending", "Pending"),
                            ("created", "Created"),
                            ("updated", "Updated"),
                            ("unchanged", "Unchanged"),
                            ("waiting", "Waiting"),
                            ("skipped", "Skipped"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                    ),
                ),
                ("message", models.TextField(default="")),
                ("external_id", models.TextField(default="")),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="incidents.import",
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="incidents.importfile",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["batch", "outcome", "id"], name="import_item_by_outcome"),
                    models.Index(
                        fields=["batch", "external_id"], name="import_item_by_external_id"
                    ),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["project", "-changed_at"], name="alert_by_change"),
        ),
    ]
