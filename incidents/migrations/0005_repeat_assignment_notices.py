from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("incidents", "0004_alert_place"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="delivery",
            name="one_delivery",
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(
                condition=models.Q(("notice", "assignment"), _negated=True),
                fields=("destination", "notice", "subject_id", "is_reminder"),
                name="one_delivery",
            ),
        ),
    ]
