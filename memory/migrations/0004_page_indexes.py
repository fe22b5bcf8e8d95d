from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0003_accounts"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="proposal",
            name="proposal_pending",
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["project", "since"], name="entry_since"),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                condition=models.Q(("status", "pending")),
                fields=["id"],
                include=("replaces", "batch", "answers", "filed_at"),
                name="proposal_waiting",
            ),
        ),
    ]
