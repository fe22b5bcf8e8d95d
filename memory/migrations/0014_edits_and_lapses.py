import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0013_destinations"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="edited",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="entry",
            name="let_lapse_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.actor",
            ),
        ),
        migrations.AddField(
            model_name="proposal",
            name="edited",
            field=models.BooleanField(default=False),
        ),
    ]
