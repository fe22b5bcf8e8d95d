"""A project's settings and members, and who changed them."""

import functools
import zoneinfo
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.actions.members import change_role, remove_member, set_member
from memory.actions.people import find_person, invite_member
from memory.actions.projects import change_project
from memory.errors import NotFound, Refusal
from memory.models import Actor, Policy, Role
from memory.permissions import Caller, Right, memberships
from memory.reads.deciding import waiting_settings
from memory.reads.history.settings import setting_changes
from memory.reads.reading import Read, reading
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


@project_post(Right.MANAGE)
def add_member(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = MemberForm(request.POST)
    if form.is_valid():
        name, role = form.cleaned_data["username"].strip(), form.cleaned_data["role"]
        with form.showing_refusals():
            if form.cleaned_data["invite"]:
                person = invite_member(caller, name, role)
                waits = not memberships().filter(person=person).exists()
                invited = {"person": person, "link": password_link(person), "waits": waits}
                return _page(request, caller, MemberForm(), invited=invited)
            is_done = set_member(caller, person := find_person(name), role)
            outcome = f"{person.username} is now in the project, as {role}."
            return done(request, outcome if is_done else WAITS, "settings", caller.project.slug)
    return _page(request, caller, form, member_form=form)


@project_post(Right.MANAGE)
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


def _page(request: HttpRequest, caller: Caller, sent: Form, **context: Any) -> HttpResponse:
    with reading(caller) as read:
        motions = waiting_settings(read)
    blank = {
        "motions": motions,
        "settings_form": SettingsForm(initial=vars(caller.project)),
        "member_form": MemberForm(),
        "members": memberships().filter(project=caller.project).order_by("actor__name"),
        "roles": Role.values,
        "policy": POLICIES[Policy(caller.project.policy)],
    }
    return render_form(request, "project/settings.html", sent, blank | context)
