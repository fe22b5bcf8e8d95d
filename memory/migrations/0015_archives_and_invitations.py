import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0014_edits_and_lapses"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedLedger",
            fields=[
                ("ledger", models.UUIDField(primary_key=True, serialize=False)),
                ("slug", models.SlugField(db_index=False)),
                ("seq", models.IntegerField()),
                ("hash", models.CharField()),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "person",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="head",
            name="taken",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="historicalproject",
            name="is_archived",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="project",
            name="is_archived",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("proposal__isnull", False)),
                fields=["proposal"],
                name="entry_to_proposal",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("retired_proposal__isnull", False)),
                fields=["retired_proposal"],
                name="entry_to_retired_proposal",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("commit__isnull", False)),
                fields=["commit"],
                name="entry_to_commit",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("retired_commit__isnull", False)),
                fields=["retired_commit"],
                name="entry_to_retired_commit",
            ),
        ),
        migrations.AddIndex(
            model_name="look",
            index=models.Index(
                condition=models.Q(("proposal__isnull", False)),
                fields=["proposal"],
                name="look_to_proposal",
            ),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                condition=models.Q(("entry__isnull", False)),
                fields=["entry"],
                name="proposal_to_entry",
            ),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                condition=models.Q(("answers__isnull", False)),
                fields=["answers"],
                name="proposal_to_answers",
            ),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                condition=models.Q(("commit__isnull", False)),
                fields=["commit"],
                name="proposal_to_commit",
            ),
        ),
        migrations.AddField(
            model_name="deletedledger",
            name="by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="by",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
