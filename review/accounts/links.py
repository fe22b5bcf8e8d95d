"""Links with which a person sets their password. They need no mail server."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.contrib.auth.views import PasswordResetConfirmView
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from memory.models import Person


def password_link(person: Person) -> str:
    """Good for one use: it is void once the password changes."""
    key = [
        urlsafe_base64_encode(str(person.pk).encode()),
        default_token_generator.make_token(person),
    ]
    return f"{settings.CORRIGENDA_URL}{reverse('choose_password', args=key)}"


choose_password = PasswordResetConfirmView.as_view(
    template_name="account/choose_password.html", success_url=settings.LOGIN_URL
)
