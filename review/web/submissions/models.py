import datetime

from django.db import models

# How long a second click or a reload gets the first reply.
REPLAYED_FOR = datetime.timedelta(minutes=10)
# How long it is at least known for a repeat. A sign-in lasts no longer.
KNOWN_FOR = datetime.timedelta(days=14)


class Submission(models.Model):
    """What was last sent from one showing of a form. Only the sender's page can open any of it."""

    form = models.CharField(primary_key=True, max_length=64)
    digest = models.CharField(max_length=64)
    at = models.DateTimeField(db_index=True)
    is_answered = models.BooleanField(default=False)
    sealed_reply = models.BinaryField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["at"], condition=models.Q(sealed_reply__isnull=False), name="kept_replies"
            )
        ]
