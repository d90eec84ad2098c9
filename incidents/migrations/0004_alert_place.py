from django.apps.registry import Apps
from django.db import migrations, models


def place_alerts(apps: Apps, schema_editor: object) -> None:
    """From each alert's first firing, so that what is firing now goes on folding into it."""
    Alert, Firing = apps.get_model("incidents", "Alert"), apps.get_model("incidents", "Firing")
    firsts = Firing.objects.filter(alert__is_storm=False).order_by("alert", "id").distinct("alert")
    placed = []
    for alert_id, service, labels in firsts.values_list("alert", "alert__service", "labels"):
        names = ("region", "cluster", "namespace", *(() if service else ("job",)))
        if place := {name: labels[name] for name in names if labels.get(name)}:
            placed.append(Alert(pk=alert_id, place=place))
    Alert.objects.bulk_update(placed, ["place"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("incidents", "0003_track_records_from_reuses")]

    operations = [
        migrations.AddField(model_name="alert", name="place", field=models.JSONField(default=dict)),
        migrations.RunPython(place_alerts),
    ]
