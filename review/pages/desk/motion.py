"""What another lead has asked for, or erased, under independent review."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.actions.motions import drop, second
from memory.models import Motion, MotionKind
from memory.permissions import Caller, Right
from memory.reads.deciding import motion_review
from memory.reads.reading import reading
from review.pages.desk.frame import Action, Bar, desk_page, placed_as
from review.web.forms import Form, done, posted, render_form

DECISIONS = {"second": second, "drop": drop}

place = placed_as("motion")


class MotionForm(Form):
    decision = forms.ChoiceField(choices=dict.fromkeys(DECISIONS, ""), widget=forms.HiddenInput)


@desk_page(place, to_post=Right.DECIDE)
def motion(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    with reading(caller) as read:
        found = motion_review(read, number)
    if found.motion.kind == MotionKind.RULING:
        return redirect("conflict", caller.project.slug, found.motion.about)
    form = MotionForm(posted(request))
    if form.is_valid():
        here = place(request, caller, number)
        with form.showing_refusals():
            DECISIONS[form.cleaned_data["decision"]](caller, number)
            return done(request, f"Motion {number} in {caller.project} is settled.", here.onward())
    is_own, leads = found.motion.author_id == caller.actor.pk, caller.may(Right.DECIDE)
    context = found._asdict() | {
        "bar": _bar(found.motion, is_own=is_own) if found.motion.is_open and leads else None,
        "waits_for_others": is_own or not leads,
    }
    return render_form(request, "desk/motion.html", form, context)


def _bar(motion: Motion, *, is_own: bool) -> Bar | None:
    if motion.kind == MotionKind.ERASURE:
        return None if is_own else Bar([Action("a", "I have seen it", "second")])
    if is_own:
        return Bar([Action("r", "Withdraw", "drop")])
    return Bar([Action("a", "Agree", "second"), Action("r", "Decline", "drop")])
