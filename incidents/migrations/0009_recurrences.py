from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def queue_placing(apps: Any, schema_editor: Any) -> None:
    """Existing incidents are grouped in the background, after any that are still to be read."""
    job = apps.get_model("foundation.Job")
    ids = apps.get_model("incidents.Incident").objects.values_list("pk", flat=True)
    jobs = [job(kind="place", subject=str(pk), priority=56) for pk in ids]
    job.objects.bulk_create(jobs, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_llm"),
        ("incidents", "0008_llm"),
    ]

    operations = [
        migrations.CreateModel(
            name="Placement",
            fields=[
                (
                    "incident",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="incidents.incident",
                    ),
                ),
                ("model", models.TextField()),
                ("digest", models.TextField()),
                ("cause", models.BinaryField(null=True)),
                ("symptom", models.BinaryField()),
                ("group", models.UUIDField(null=True)),
                ("is_odd", models.BooleanField(default=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PatternChoice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pattern", models.UUIDField()),
                (
                    "says",
                    models.TextField(
                        choices=[("seen", "Seen"), ("added", "Added"), ("removed", "Removed")]
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="incidents.incident",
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
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("incident", "pattern"), name="one_choice")
                ],
            },
        ),
        migrations.CreateModel(
            name="PatternName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pattern", models.UUIDField()),
                ("name", models.TextField()),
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
                "constraints": [
                    models.UniqueConstraint(fields=("project", "pattern"), name="one_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="CauseVerdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("log_odds", models.FloatField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.project",
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="incidents.placement",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="incidents.placement",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("first", "second"), name="one_verdict")
                ],
            },
        ),
        migrations.RunPython(queue_placing, migrations.RunPython.noop),
    ]
