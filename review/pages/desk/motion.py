"""What another lead has asked for, or erased, under independent review."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory.actions.motions import drop, second
from memory.models import MotionKind
from memory.permissions import Caller, Right
from memory.reads.deciding import motion_review
from memory.reads.reading import reading
from review.pages.queue import QueuePlace
from review.web.access import project_page
from review.web.forms import Form, done, posted, render_form

DECISIONS = {"second": second, "drop": drop}


class MotionForm(Form):
    decision = forms.ChoiceField(choices=dict.fromkeys(DECISIONS, ""), widget=forms.HiddenInput)


@project_page(to_post=Right.DECIDE)
def motion(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    with reading(caller) as read:
        found = motion_review(read, number)
    if found.motion.kind == MotionKind.RULING:
        return redirect("conflict", caller.project.slug, found.motion.about)
    form = MotionForm(posted(request))
    if form.is_valid():
        place = QueuePlace(request, ("motion", found.motion.pk))
        with form.showing_refusals():
            DECISIONS[form.cleaned_data["decision"]](caller, number)
            return done(request, f"Motion {number} in {caller.project} is settled.", place.onward())
    context = found._asdict() | {"is_own": found.motion.author_id == caller.actor.pk}
    return render_form(request, "desk/motion.html", form, context)
