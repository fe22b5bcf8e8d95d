from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0007_comparisons_and_remainders")]

    # Rows from before stay null, which is how they are known as read by 0.1.0.
    operations = [
        migrations.AddField("importedline", "decision", models.CharField(null=True)),
        migrations.AddField("importedsource", "choices", models.JSONField(null=True)),
        migrations.AlterField(
            "importedsource", "choices", models.JSONField(null=True, default=dict)
        ),
    ]
