"""A project's settings and members, and who changed them."""

import functools
import zoneinfo
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.actions.invitations import Unconfirmed, bring_in, cancel_invitation, renew_invitation
from memory.actions.members import change_role, remove_member
from memory.actions.projects import change_project
from memory.errors import NotFound, Refusal
from memory.models import Actor, Person, Policy, Role
from memory.permissions import Caller, Right
from memory.reads.deciding import waiting_settings
from memory.reads.history.settings import setting_changes
from memory.reads.projects import is_deletable
from memory.reads.reading import Read, reading
from memory.reads.team import team
from review.pages.accounts.links import password_link
from review.web.access import Context, project_page, project_post, read_page
from review.web.forms import EditForm, Form, FreeText, done, posted, render_form
from review.web.paging import Pager

POLICIES = {
    Policy.STANDARD: "Standard: a person's new entry applies at once; corrections are reviewed",
    Policy.INDEPENDENT: "Independent: everything is reviewed by a second person. Needs two leads",
}
WAITS = "Under independent review, that waits for another lead to agree."


@functools.cache
def _zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(zoneinfo.available_timezones())]


class SettingsForm(EditForm):
    name = FreeText(required=True)
    policy = forms.ChoiceField(label="Review policy", choices=POLICIES, widget=forms.RadioSelect)
    time_zone = forms.ChoiceField(
        choices=_zones, help_text="An ending date passes at midnight here."
    )
    require_totp = forms.BooleanField(required=False, label="Leads must use two-step sign-in")


class MemberForm(Form):
    aliases = {"email": "username"}

    username = FreeText(required=True, label="Username or email")
    role = forms.ChoiceField(choices=Role.choices)
    invite = forms.BooleanField(
        required=False, label="They have no account yet: make one, and give me a link for them"
    )


@project_page(to_post=Right.MANAGE)
def settings(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = SettingsForm(posted(request), initial=vars(caller.project))
    if form.is_valid():
        with form.showing_refusals():
            is_done = change_project(caller, seen=form.seen, **form.cleaned_data)
            waits = "Review stays independent until another lead agrees. The rest is saved."
            return done(
                request, "Settings saved." if is_done else waits, "settings", caller.project.slug
            )
    return _page(request, caller, form, settings_form=form)


@project_post(Right.OVERSEE)
def add_member(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = MemberForm(request.POST)
    if form.is_valid():
        name, role, invite = (form.cleaned_data[key] for key in ("username", "role", "invite"))
        with form.showing_refusals():
            trusted = request.POST.get("trusted", "")
            person, is_new, waits = bring_in(caller, name, role, invite=invite, trusted=trusted)
            if is_new:
                return _link_page(request, caller, person, waits=waits)
            outcome = WAITS if waits else f"{person.username} is now in the project, as {role}."
            known = " They already have an account, so there is no link." if invite else ""
            return done(request, outcome + known, "settings", caller.project.slug)
    doubted = form.refusal.person if isinstance(form.refusal, Unconfirmed) else None
    return _page(request, caller, form, member_form=form, doubted=doubted)


@project_post(Right.OVERSEE)
def invitation(request: HttpRequest, caller: Caller, pk: int) -> HttpResponse:
    seen = request.POST.get("seen")
    try:
        if "renew" in request.POST:
            person = renew_invitation(caller, pk, seen=seen)
            return _link_page(request, caller, person, is_renewed=True)
        person = cancel_invitation(caller, pk, seen=seen, seen_role=request.POST.get("seen_role"))
        kept = "Their account stays." if person.is_active else "Their link is void."
        messages.success(request, f"{person.username} is no longer invited. {kept}")
    except Refusal as refusal:
        messages.error(request, refusal.message)
    return redirect("settings", caller.project.slug)


@project_post(Right.OVERSEE)
def change_member(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    actor = Actor.objects.find(caller.project, number)
    if actor.person is None or actor.is_assistant:
        raise NotFound(f"There is no member {number}.")
    role, seen = request.POST.get("role", ""), request.POST.get("initial-role")
    try:
        if "remove" in request.POST:
            remove_member(caller, actor.person, seen=seen)
            messages.success(request, f"{actor} has left the project.")
            if actor == caller.actor:
                return redirect("home")
        else:
            is_done = change_role(caller, actor.person, role, seen=seen)
            messages.success(request, f"{actor}'s role is now {role}." if is_done else WAITS)
    except Refusal as refusal:
        messages.error(request, refusal.message)
    return redirect("settings", caller.project.slug)


@read_page("project/changes.html")
def changes(request: HttpRequest, read: Read) -> Context:
    pager = Pager(request, "page", 100)
    return pager.showing(pager.portion.of_counted(setting_changes(read.project)))


def _link_page(request: HttpRequest, caller: Caller, person: Person, **notes: bool) -> HttpResponse:
    # Shown in this reply alone: a redirect would have to store the link on the way.
    invited = {"person": person, "link": password_link(person), **notes}
    return _page(request, caller, MemberForm(), invited=invited)


def _page(request: HttpRequest, caller: Caller, sent: Form, **context: Any) -> HttpResponse:
    with reading(caller) as read:
        motions, people = waiting_settings(read), team(caller)
    is_admin = bool(caller.person and caller.person.is_admin)
    blank = {
        "motions": motions,
        "settings_form": SettingsForm(initial=vars(caller.project)),
        "member_form": MemberForm(),
        **people._asdict(),
        "is_deletable": is_admin and is_deletable(caller.project),
        "roles": Role.values,
        "policy": POLICIES[Policy(caller.project.policy)],
    }
    return render_form(request, "project/settings.html", sent, blank | context)
