from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0015_archives_and_invitations"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="client",
            field=models.CharField(default=""),
        ),
    ]
