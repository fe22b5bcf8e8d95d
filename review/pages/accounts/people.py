"""The pages on which site admins look after accounts. They show nothing of any project."""

import logging

from allauth.mfa.models import Authenticator
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from memory.actions import people as actions
from memory.errors import Forbidden, Invalid, WrongState
from memory.models import Door, Person
from memory.text.cleaning import clean_line
from review.pages.accounts.forms import InviteForm, PersonEmailForm
from review.pages.accounts.links import password_link
from review.pages.accounts.two_step import has_totp, reset_totp
from review.web.access import person as signed_in
from review.web.forms import posted, render_form

logger = logging.getLogger(__name__)

PAGE = 100


def people(request: HttpRequest) -> HttpResponse:
    _require_admin(request)
    wanted = clean_line(request.GET.get("q", ""), "search")
    found = (
        Person.objects.filter(Q(username__icontains=wanted) | Q(email__icontains=wanted))
        .annotate(has_totp=Exists(Authenticator.objects.filter(user=OuterRef("pk"))))
        .order_by("-is_active", Lower("username"))
    )
    page = Paginator(found, PAGE).get_page(request.GET.get("page"))
    return render(request, "people/people.html", {"page": page, "q": wanted})


def invite(request: HttpRequest) -> HttpResponse:
    _require_admin(request)
    form = InviteForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            person = actions.create_person(**form.cleaned_data, email_confirmed=True)
            _log(request, "invite-admin" if person.is_admin else "invite", person)
            return _link_page(request, person)
    return render_form(request, "people/invite.html", form)


def one_person(request: HttpRequest, pk: int) -> HttpResponse:
    _require_admin(request)
    person = get_object_or_404(Person, pk=pk)
    form = PersonEmailForm(posted(request), initial={"email": person.email})
    if form.is_valid():
        with form.showing_refusals():
            actions.set_email(person, form.cleaned_data["email"])
            _log(request, "set-email", person)
            messages.success(request, "Email address saved.")
            return redirect("person", pk)
        person.refresh_from_db()
    context = {"person": person, "has_totp": has_totp(person)}
    return render_form(request, "people/person.html", form, context)


def change(request: HttpRequest, pk: int) -> HttpResponse:
    _require_admin(request)
    person = get_object_or_404(Person, pk=pk)
    if request.method != "POST":
        return redirect("person", pk)
    action = request.POST.get("action", "")
    if action == "password-link":
        page = _link_page(request, person)
        _log(request, action, person)
        return page
    try:
        outcome = _carry_out(action, person)
    except WrongState as refusal:
        messages.error(request, refusal.message)
        return redirect("person", pk)
    _log(request, action, person)
    messages.success(request, f"{person.username} {outcome}.")
    return redirect("home") if person == request.user else redirect("person", pk)


def _carry_out(action: str, person: Person) -> str:
    match action:
        case "reset-totp":
            reset_totp(person)
            return "is signed out, and can now sign in without a code"
        case "make-admin":
            actions.set_admin(person, True)
            return "is now a site admin"
        case "remove-admin":
            actions.set_admin(person, False)
            return "is no longer a site admin"
        case "deactivate":
            actions.deactivate_person(person, Door.PAGE)
            return "is deactivated"
        case "reactivate":
            actions.reactivate_person(person)
            return "can sign in again. Each project's leads decide whether to add them back"
    raise Invalid("There is no such action.")


def _link_page(request: HttpRequest, person: Person) -> HttpResponse:
    # Shown in this reply alone: a redirect would have to store the link on the way.
    return render(request, "people/link.html", {"person": person, "link": password_link(person)})


def _require_admin(request: HttpRequest) -> None:
    if not signed_in(request).is_admin:
        raise Forbidden("Only a site admin manages accounts.")


def _log(request: HttpRequest, action: str, person: Person) -> None:
    """Accounts have no ledger, and some of these acts could be used to take one over."""
    logger.warning("Site admin %s: %s %s", signed_in(request).username, action, person.username)
