"""Projects, and the people and assistants who act in them."""

import datetime
import uuid
from zoneinfo import ZoneInfo

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils.crypto import salted_hmac
from simple_history.models import HistoricalRecords

from memory import clock
from memory.models.identities import Identity, identity
from memory.models.numbered import LINK, Numbered
from memory.models.reliance import Projected


class Policy(models.TextChoices):
    STANDARD = "standard"
    INDEPENDENT = "independent"


class Role(models.TextChoices):
    MEMBER = "member"
    LEAD = "lead"
    AUDITOR = "auditor"


class Door(models.TextChoices):
    PAGE = "page", "the browser"
    API = "api", "the API"
    MCP = "mcp", "MCP"
    COMMAND = "command", "a command"


class ActorType(models.TextChoices):
    PERSON = "person"
    ASSISTANT = "assistant"
    SYSTEM = "system"


class Person(AbstractUser):
    """An account. A site admin manages accounts and projects, and has no rights inside one."""

    is_admin = models.BooleanField(default=False)
    # By a site admin, the operator, a mailed code or single sign-on. A lead's word is not enough.
    email_confirmed = models.BooleanField(default=False)
    # Sign-ins and password links are good only for the epoch in which they began.
    sign_in_epoch = models.IntegerField(default=0)
    wants_digest = models.BooleanField(default=False)
    # What their digests have covered so far: see `memory.reads.digest`.
    digest_bookmark = models.JSONField(default=dict)
    digest_due_at = models.DateTimeField(null=True, blank=True)
    digest_failed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "people"
        constraints = [
            models.UniqueConstraint(Lower("username"), name="one_person_per_username"),
            models.UniqueConstraint(
                Lower("email"), condition=~Q(email=""), name="one_person_per_email"
            ),
        ]

    @property
    def has_unconfirmed_email(self) -> bool:
        return bool(self.email) and not self.email_confirmed

    def get_session_auth_hash(self) -> str:
        value = f"{self.sign_in_epoch}:{self.password}"
        return salted_hmac("corrigenda.sign-in", value, algorithm="sha256").hexdigest()


class Invitation(models.Model):
    """An account that a lead made: who last had its link, or cancelled it, and when."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True)
    by = models.ForeignKey(Person, **LINK)
    at = models.DateTimeField()

    @property
    def stamp(self) -> str:
        """What a page that showed it sends back."""
        return self.at.astimezone(datetime.UTC).isoformat()


class Project(Projected):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    policy = models.CharField(choices=Policy, default=Policy.STANDARD)
    time_zone = models.CharField(default="UTC")
    require_totp = models.BooleanField("two-step sign-in for leads", default=False)
    ledger = models.UUIDField(default=uuid.uuid4, unique=True)
    is_archived = models.BooleanField(default=False)

    history = HistoricalRecords()

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.time_zone)
        except (KeyError, ValueError, OSError):
            # Only an altered row has such a name, and the pages that restore it must open.
            return ZoneInfo("UTC")

    def today(self) -> datetime.date:
        return clock.now().astimezone(self.zone).date()

    def start_of(self, day: datetime.date) -> datetime.datetime:
        return datetime.datetime.combine(day, datetime.time.min, self.zone)

    def end_of(self, day: datetime.date) -> datetime.datetime:
        return datetime.datetime.combine(day, datetime.time.max, self.zone)


class Actor(Numbered):
    """Whom the ledger names: a person in one project, an assistant, or the project itself."""

    SYSTEM_NUMBER = 1

    type = models.CharField(choices=ActorType)
    name = models.CharField()
    # The person themselves, or an assistant's owner.
    person = models.ForeignKey(Person, null=True, **LINK)

    def __str__(self) -> str:
        return str(self.signed)

    @property
    def signed(self) -> Identity:
        return identity(self.pk, self.name)

    @property
    def owner_name(self) -> str:
        """Whose assistant this is, if it is one."""
        if self.signed.type != ActorType.ASSISTANT:
            return ""
        if self.person and self.person_id == self.signed.person_id:
            return self.person.username
        return f"account {self.signed.person_id}"

    @property
    def is_assistant(self) -> bool:
        return self.type == ActorType.ASSISTANT

    @property
    def is_system(self) -> bool:
        return self.number == self.SYSTEM_NUMBER


class Membership(Projected):
    actor = models.OneToOneField(Actor, models.PROTECT, primary_key=True)
    project = models.ForeignKey(Project, models.PROTECT, related_name="memberships")
    person = models.ForeignKey(Person, models.PROTECT, related_name="memberships")
    role = models.CharField(choices=Role)
    is_active = models.BooleanField(default=True)

    history = HistoricalRecords()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "person"], name="one_role_per_project")
        ]


class Assistant(Projected):
    actor = models.OneToOneField(Actor, models.PROTECT, primary_key=True)
    project = models.ForeignKey(Project, models.PROTECT, related_name="assistants")
    owner = models.ForeignKey(Membership, models.PROTECT, related_name="assistants")
    # Who let it declare work done without review.
    may_end_granted_by = models.ForeignKey(Actor, null=True, **LINK)
    # Who let its syncs take effect without review here.
    git_granted_by = models.ForeignKey(Actor, null=True, **LINK)
    is_active = models.BooleanField(default=True)

    history = HistoricalRecords()

    @property
    def may_end(self) -> bool:
        return self.may_end_granted_by_id is not None


class Token(Numbered):
    assistant = models.ForeignKey(Assistant, models.PROTECT, related_name="tokens")
    digest = models.CharField(unique=True)
    # The token's last characters, so that its owner can tell which one this is.
    hint = models.CharField()
    # Set where the token is a consent to this OAuth client: see `memory.consents`.
    client = models.CharField(default="")
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    @property
    def is_live(self) -> bool:
        return self.revoked_at is None and (not self.expires_at or self.expires_at > clock.now())
