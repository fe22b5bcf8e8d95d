import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.AddIndex(
            model_name="posting",
            index=models.Index(
                models.F("project_id"),
                django.db.models.functions.text.Reverse("term"),
                condition=models.Q(("term__gte", "a")),
                name="posting_ending",
            ),
        ),
    ]
