from typing import Any

from django.db import migrations, models


def queue_comparing(apps: Any, schema_editor: Any) -> None:
    """Stored facts go before the new judge in the background, the latest first."""
    apps.get_model("memory.Compared").objects.all().delete()
    job = apps.get_model("foundation.Job")
    facts = apps.get_model("memory.Memory").objects.filter(state="current").exclude(origin="prose")
    ids = facts.order_by("-recorded_at").values_list("pk", flat=True)
    jobs = [job(kind="compare", subject=str(pk), priority=60) for pk in ids]
    job.objects.bulk_create(jobs, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [
        ("foundation", "0002_initial"),
        ("memory", "0004_basis"),
    ]

    operations = [
        migrations.AddField(
            model_name="finding",
            name="doubtful",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="finding",
            name="paired_by",
            field=models.TextField(default=""),
        ),
        migrations.RunPython(queue_comparing, migrations.RunPython.noop),
    ]
