from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0004_page_indexes"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="proposal",
            name="proposal_waiting",
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                condition=models.Q(("status", "pending")), fields=["id"], name="proposal_pending"
            ),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                condition=models.Q(("batch", None), ("status", "pending")),
                fields=["id"],
                include=("replaces", "filed_at"),
                name="proposal_waiting_alone",
            ),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                condition=models.Q(("batch__isnull", False), ("status", "pending")),
                fields=["batch", "answers"],
                name="proposal_waiting_in_batch",
            ),
        ),
    ]
