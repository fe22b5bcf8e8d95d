"""The one-time page that makes the first account and project."""

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from memory.actions.people import create_first_admin
from memory.models import Person
from review.pages.accounts.forms import PASSWORD_ADVICE, Password
from review.pages.projects import ProjectForm
from review.web.forms import FreeText, posted, render_form


class FirstRunForm(ProjectForm):
    username = FreeText(required=True, label="Your username")
    email = forms.EmailField(required=False, label="Email (optional)")
    password = Password("Password", "new-password", keep=True, help_text=PASSWORD_ADVICE)
    field_order = ["username", "email", "password", "name"]


def setup_path() -> str:
    return reverse("first_run", args=[_key()])


@login_not_required
def first_run(request: HttpRequest, key: str) -> HttpResponse:
    if Person.objects.exists():
        return redirect("home")
    if not constant_time_compare(key, _key()):
        raise Http404
    form = FirstRunForm(posted(request))
    if form.is_valid():
        with form.showing_refusals(), transaction.atomic():
            given = form.cleaned_data
            person = create_first_admin(given["username"], given["email"], given["password"])
            if person is None:
                return redirect("home")
            project = form.create(request, person)
            login(request, person, settings.AUTHENTICATION_BACKENDS[0])
            return redirect("start", project.slug)
    return render_form(request, "account/first_run.html", form)


def _key() -> str:
    """Derived, so that every instance prints the same link. It is void once anyone exists."""
    return salted_hmac("corrigenda.first-run", "", algorithm="sha256").hexdigest()[:32]
