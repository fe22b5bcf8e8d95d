"""The pages on which site admins look after accounts. They show nothing of any project."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from memory.actions import people as actions
from memory.errors import Invalid, WrongState
from memory.models import Person
from memory.permissions import Admin
from memory.reads.people import accounts, totp_id
from review.pages.accounts.forms import EditEmailForm, InviteForm
from review.pages.accounts.links import password_link
from review.web.access import site_admin
from review.web.forms import done, number_in, posted, render_form
from review.web.paging import Pager

CHANGES: dict[str, tuple[Callable[[Admin, Person], None], str]] = {
    "reset-totp": (actions.reset_totp, "is signed out, and can now sign in without a code"),
    "make-admin": (partial(actions.set_admin, is_admin=True), "is now a site admin"),
    "remove-admin": (partial(actions.set_admin, is_admin=False), "is no longer a site admin"),
    "deactivate": (actions.deactivate_person, "is deactivated"),
    "reactivate": (
        actions.reactivate_person,
        "can sign in again. Each project's leads decide whether to add them back",
    ),
}


def people(request: HttpRequest) -> HttpResponse:
    pager, q = Pager(request, "page", 100), request.GET.get("q", "")
    page = pager.portion.of_counted(accounts(site_admin(request), q))
    return render(request, "people/people.html", pager.showing(page, q=q))


def invite(request: HttpRequest) -> HttpResponse:
    admin, form = site_admin(request), InviteForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            return _link_page(request, actions.invite(admin, **form.cleaned_data))
    return render_form(request, "people/invite.html", form)


def one_person(request: HttpRequest, pk: int) -> HttpResponse:
    admin = site_admin(request)
    person = get_object_or_404(accounts(admin), pk=pk)
    form = EditEmailForm(posted(request), initial={"email": person.email})
    if form.is_valid():
        with form.showing_refusals():
            actions.change_email(admin, person, form.cleaned_data["email"], seen=form.seen)
            return done(request, "Email address saved.", "person", pk)
        person.refresh_from_db()
    context = {"person": person, "totp_id": totp_id(person)}
    return render_form(request, "people/person.html", form, context)


def change(request: HttpRequest, pk: int) -> HttpResponse:
    admin = site_admin(request)
    person = get_object_or_404(accounts(admin), pk=pk)
    if request.method != "POST":
        return redirect("person", pk)
    action = request.POST.get("action", "")
    if action == "password-link":
        actions.grant_password_link(admin, person)
        return _link_page(request, person)
    if action not in CHANGES:
        raise Invalid("There is no such action.")
    act, outcome = CHANGES[action]
    if action == "reset-totp":
        act = partial(actions.reset_totp, seen=number_in(request.POST, "totp_id"))
    try:
        act(admin, person)
    except WrongState as refusal:
        messages.error(request, refusal.message)
        return redirect("person", pk)
    messages.success(request, f"{person.username} {outcome}.")
    return redirect("home") if person == request.user else redirect("person", pk)


def _link_page(request: HttpRequest, person: Person) -> HttpResponse:
    # Shown in this reply alone: a redirect would have to store the link on the way.
    return render(request, "people/link.html", {"person": person, "link": password_link(person)})
