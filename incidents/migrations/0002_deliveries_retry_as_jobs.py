from django.apps.registry import Apps
from django.db import migrations

DELIVER_PRIORITY = 15


def owe_pending_deliveries(apps: Apps, schema_editor: object) -> None:
    """A delivery that waited for its retry had no job. Each now has one, as far along as it was."""
    Job, Delivery = apps.get_model("foundation", "Job"), apps.get_model("incidents", "Delivery")
    Job.objects.filter(kind="deliver").delete()
    Job.objects.bulk_create(
        Job(
            kind="deliver",
            subject=str(delivery.pk),
            priority=DELIVER_PRIORITY,
            created_at=delivery.created_at,
            due_at=delivery.due_at,
            attempts=delivery.attempts,
            error=delivery.error,
        )
        for delivery in Delivery.objects.filter(status="pending").order_by("created_at")
    )


class Migration(migrations.Migration):
    dependencies = [("foundation", "0002_initial"), ("incidents", "0001_initial")]

    operations = [
        migrations.RemoveIndex(model_name="delivery", name="delivery_due"),
        migrations.RunPython(owe_pending_deliveries),
    ]
