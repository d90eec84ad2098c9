from typing import Any

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
from django.db import migrations, models


def queue_reading(apps: Any, schema_editor: Any) -> None:
    """Existing incidents get their summaries in the background, the latest first."""
    job = apps.get_model("foundation.Job")
    ids = apps.get_model("incidents.Incident").objects.order_by("-occurred_at").values_list("pk")
    jobs = [job(kind="summarise", subject=str(pk), priority=55) for (pk,) in ids]
    job.objects.bulk_create(jobs, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_form_outcome"),
        ("foundation", "0002_initial"),
        ("incidents", "0006_imports_remember_choices"),
    ]

    operations = [
        migrations.AddField(
            model_name="incident",
            name="denied",
            field=models.JSONField(default=dict),
        ),
        migrations.CreateModel(
            name="Reading",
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
                ("wordings", models.JSONField(default=dict)),
                ("places", models.JSONField(default=dict)),
                ("doubted", models.JSONField(default=list)),
                (
                    "lines",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                (
                    "relied_on",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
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
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(
                        fields=["lines"], name="reading_by_line"
                    )
                ],
            },
        ),
        migrations.RunPython(queue_reading, migrations.RunPython.noop),
    ]
