"""Where the forms of a thread and of an assignment are sent. `review.web.talk` shows them."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from memory.actions.assign import assign
from memory.actions.comment import comment, take_back
from memory.models import Comment, Proposal
from memory.models.assignments import ASSIGNABLE
from memory.models.numbered import MAX_NUMBER
from memory.models.threads import TOPICS, Topic
from memory.permissions import Caller, Right
from memory.reads.reading import reading
from memory.reads.threads import find_topic
from review.pages.queue import Filter, QueuePlace, page_of
from review.web.access import project_page, project_post
from review.web.forms import EditForm, Form, FreeText, done, posted, render_form


class CommentForm(Form):
    text = FreeText(rows=3)
    asks = forms.BooleanField(required=False, widget=forms.HiddenInput)


class AssignForm(EditForm):
    assignee = forms.IntegerField(
        required=False, min_value=1, max_value=MAX_NUMBER, widget=forms.HiddenInput
    )


@project_page(to_post=Right.WRITE)
def thread(request: HttpRequest, caller: Caller, noun: str, number: int) -> HttpResponse:
    """A thread by itself: after a refused comment, and once its divergence is closed."""
    with reading(caller) as read:
        topic = find_topic(read, noun, number)
    back = Filter.of(request, request.GET).keep(page_of(topic))
    if "take_back" in request.POST:
        take_back(caller, noun, number)
        return done(request, "It no longer waits for an answer.", back)
    form = CommentForm(posted(request))
    if form.is_valid():
        asks = form.cleaned_data["asks"]
        place = _place(request, topic) if asks else None
        with form.showing_refusals():
            written = comment(caller, noun, number, form.cleaned_data["text"], asks=asks)
            if place:
                return done(request, f"It waits for an answer from {topic.author}.", place.onward())
            if written.answered:
                return done(request, "Answered. It is back with its reviewer.", back)
            return redirect(f"{back}#comment-{written.comment.number}")
    context = {"noun": noun, "topic": topic, "back": back}
    return render_form(request, "threads/thread.html", form, context)


@project_page()
def one_comment(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    topic = Comment.objects.find(caller.project, number).topic
    return redirect(f"{page_of(topic)}#comment-{number}")


@project_post(Right.WRITE)
def assignee(request: HttpRequest, caller: Caller, noun: str, number: int) -> HttpResponse:
    row = ASSIGNABLE[noun].objects.find(caller.project, number)
    form, back = AssignForm(request.POST), Filter.of(request, request.GET).keep(page_of(row))
    if form.is_valid():
        with form.showing_refusals():
            actor = assign(caller, noun, number, form.cleaned_data["assignee"], seen=form.seen)
            return done(request, f"It is assigned to {actor or 'nobody'}.", back)
    return render_form(request, "threads/unassigned.html", form, {"back": back})


def _place(request: HttpRequest, topic: Topic) -> QueuePlace:
    if isinstance(topic, Proposal):
        return QueuePlace.of_proposal(request, topic)
    return QueuePlace.of_divergence(request, topic.entry_id)


FOLDERS = {noun: f"{noun}s" for noun in ASSIGNABLE} | {"batch": "batches", "entry": "entries"}

urlpatterns: list[URLPattern] = [
    path("comments/<int:number>/", one_comment, name="comment"),
    *(
        path(f"{FOLDERS[n]}/<int:number>/comments/", thread, {"noun": n}, name=f"{n}_thread")
        for n in TOPICS
    ),
    *(
        path(f"{FOLDERS[n]}/<int:number>/assign/", assignee, {"noun": n}, name="assign")
        for n in ASSIGNABLE
    ),
]
