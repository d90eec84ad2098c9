from typing import Any

from django.db import migrations

from incidents.upgrade.reuses import record_reuses


def upgrade_projects(apps: Any, schema_editor: Any) -> None:
    """The corrections go through the store, with its revisions and index, so they are a job."""
    facts = apps.get_model("memory.Memory").objects
    for project_id in facts.values_list("project", flat=True).distinct():
        record_reuses(apps, project_id)
        apps.get_model("foundation.Job").objects.create(
            kind="correct_records", subject=str(project_id), priority=20
        )


class Migration(migrations.Migration):
    dependencies = [
        ("foundation", "0002_initial"),
        ("incidents", "0002_deliveries_retry_as_jobs"),
        ("memory", "0002_reuses_and_row_revisions"),
    ]

    operations = [migrations.RunPython(upgrade_projects)]
