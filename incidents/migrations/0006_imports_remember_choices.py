from django.apps.registry import Apps
from django.db import migrations, models


def keep_earlier_choices(apps: Apps, schema_editor: object) -> None:
    """Chosen columns were not told from guessed ones, so all that were given a role count."""
    confirmed = apps.get_model("incidents", "Import").objects.exclude(
        status__in=["checking", "preview"]
    )
    confirmed.update(confirmed_at=models.F("created_at"))
    tables = apps.get_model("incidents", "ImportFile").objects.filter(
        batch__in=confirmed, status="read"
    )
    for table in tables.exclude(columns=[]).iterator():
        with_role = [
            column for column in table.columns if column["field"] not in ("detail", "note")
        ]
        table.choices = {
            "mapping": {column["name"].casefold(): column["field"] for column in with_role}
        }
        table.save(update_fields=["choices"])


class Migration(migrations.Migration):
    dependencies = [
        ("incidents", "0005_repeat_assignment_notices"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="confirmed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="kept_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="importfile",
            name="choices",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="importfile",
            name="fresh",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="importfile",
            name="remembered",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="importitem",
            name="choices",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="importitem",
            name="content_mark",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="importitem",
            name="heading_mark",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="importitem",
            name="remembered",
            field=models.JSONField(default=list),
        ),
        migrations.AddIndex(
            model_name="importitem",
            index=models.Index(fields=["content_mark"], name="import_item_by_content"),
        ),
        migrations.AddIndex(
            model_name="importitem",
            index=models.Index(fields=["heading_mark"], name="import_item_by_heading"),
        ),
        migrations.RunPython(keep_earlier_choices, migrations.RunPython.noop),
    ]
