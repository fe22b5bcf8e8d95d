"""The settings page on which a lead names who gets which items first."""

from django import forms
from django.http import HttpRequest, HttpResponse

from memory.actions.owners import name_owner, remove_owner
from memory.permissions import Caller, Right
from memory.reads.owners import owners, possible_owners
from memory.reads.reading import reading
from memory.reads.turns import PATIENCE
from review.web.access import project_button, project_page
from review.web.forms import Form, FreeText, done, posted, render_form


class OwnerForm(Form):
    aliases = {"path": "name", "tag": "name"}

    by = forms.ChoiceField(label="For a", choices={"path": "Path", "tag": "Tag"})
    name = FreeText(required=True, label="Path or tag", placeholder="services/billing/")
    actor = forms.TypedChoiceField(
        label="Owner",
        coerce=int,
        error_messages={"invalid_choice": "Choose a lead or a member of this project."},
    )


@project_page(to_post=Right.MANAGE)
def page(request: HttpRequest, caller: Caller) -> HttpResponse:
    with reading(caller) as read:
        named, team = owners(read), possible_owners(read)
    form = OwnerForm(posted(request))
    form["actor"].field.choices = [  # type: ignore[attr-defined]
        (member.actor.number, f"{member.actor} ({member.role})") for member in team
    ]
    if form.is_valid():
        given = form.cleaned_data
        with form.showing_refusals():
            is_new = name_owner(caller, given["actor"], **{given["by"]: given["name"]})
            outcome = "The owner is named." if is_new else "They own that already."
            return done(request, outcome, request.path)
    roles = {member.pk: member.role for member in team}
    context = {
        "owners": [(owner, roles.get(owner.actor_id)) for owner in named],
        "patience": PATIENCE,
        "altered": read.withheld,
    }
    return render_form(request, "project/owners.html", form, context)


@project_button(Right.MANAGE, on="owners")
def remove(request: HttpRequest, caller: Caller, number: int) -> str:
    remove_owner(caller, number)
    return "The owner is removed."
