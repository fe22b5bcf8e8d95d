import django.db.models.deletion
import django.db.models.expressions
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0011_line_scopes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("number", models.IntegerField()),
                ("noun", models.CharField()),
                ("about", models.IntegerField()),
                ("assigned_at", models.DateTimeField()),
                ("is_open", models.BooleanField(default=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("number", models.IntegerField()),
                ("text", models.TextField()),
                ("posted_at", models.DateTimeField()),
                ("erased", models.BooleanField(default=False)),
                ("is_open", models.BooleanField(default=False)),
                (
                    "answer",
                    models.CharField(
                        choices=[
                            ("comment", "Comment"),
                            ("proposal", "Proposal"),
                            ("withdrawn", "Withdrawn"),
                        ]
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Look",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Owner",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("number", models.IntegerField()),
                ("path", models.TextField()),
                ("tag", models.TextField()),
                ("is_active", models.BooleanField(default=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RemoveIndex(
            model_name="proposal",
            name="proposal_waiting_alone",
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                condition=models.Q(("batch", None), ("status", "pending")),
                fields=["id"],
                include=("replaces", "filed_at", "author"),
                name="proposal_waiting_alone",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="assignee",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.actor",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="author",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.actor",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.project",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="asks",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.actor",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="author",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.actor",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="divergence",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.check",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.project",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="proposal",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.proposal",
            ),
        ),
        migrations.AddField(
            model_name="look",
            name="actor",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.actor",
            ),
        ),
        migrations.AddField(
            model_name="look",
            name="proposal",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.proposal",
            ),
        ),
        migrations.AddField(
            model_name="owner",
            name="actor",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.actor",
            ),
        ),
        migrations.AddField(
            model_name="owner",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memory.project",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "id",
                        django.db.models.expressions.CombinedExpression(
                            django.db.models.expressions.CombinedExpression(
                                models.F("project_id"), "*", models.Value(10000000000)
                            ),
                            "+",
                            models.F("number"),
                        ),
                    ),
                    ("number__gt", 0),
                ),
                name="assignment_id_is_project_and_number",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_open", True)),
                fields=("project", "noun", "about"),
                name="one_assignee_per_item",
            ),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["proposal"], name="comment_proposal"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(fields=["divergence"], name="comment_divergence"),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(
                condition=models.Q(("is_open", True)), fields=["id"], name="comment_open"
            ),
        ),
        migrations.AddConstraint(
            model_name="comment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "id",
                        django.db.models.expressions.CombinedExpression(
                            django.db.models.expressions.CombinedExpression(
                                models.F("project_id"), "*", models.Value(10000000000)
                            ),
                            "+",
                            models.F("number"),
                        ),
                    ),
                    ("number__gt", 0),
                ),
                name="comment_id_is_project_and_number",
            ),
        ),
        migrations.AddConstraint(
            model_name="look",
            constraint=models.UniqueConstraint(
                fields=("actor", "proposal"), name="one_look_per_proposal"
            ),
        ),
        migrations.AddConstraint(
            model_name="owner",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "id",
                        django.db.models.expressions.CombinedExpression(
                            django.db.models.expressions.CombinedExpression(
                                models.F("project_id"), "*", models.Value(10000000000)
                            ),
                            "+",
                            models.F("number"),
                        ),
                    ),
                    ("number__gt", 0),
                ),
                name="owner_id_is_project_and_number",
            ),
        ),
    ]
