from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0010_commits")]

    operations = [
        migrations.AddField("importedline", "scope", models.TextField(null=True)),
        migrations.AddField("importedline", "on_request", models.BooleanField(db_default=False)),
    ]
