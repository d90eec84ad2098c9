from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0003_index_successors"),
    ]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="basis",
            field=models.TextField(
                choices=[
                    ("stated", "Stated"),
                    ("inferred", "Inferred"),
                    ("confirmed", "Confirmed"),
                ],
                default="stated",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="basis",
            field=models.TextField(
                choices=[
                    ("stated", "Stated"),
                    ("inferred", "Inferred"),
                    ("confirmed", "Confirmed"),
                ],
                default="stated",
            ),
        ),
    ]
