"""The sources that entries came from, and how to connect a repository."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from memory.actions.assistants import add_assistant, can_grant
from memory.models import Project
from memory.permissions import Caller, Right
from memory.reads.reading import Read
from memory.reads.sources import standings
from review.web.access import Context, person, project_page, read_page
from review.web.forms import Form, FreeText, posted, render_form


class RepositoryForm(Form):
    name = FreeText(
        label="Name of the assistant that syncs it",
        required=True,
        initial="git",
        help_text="Each repository needs its own.",
    )
    reviewed_in_git = forms.BooleanField(
        label="Its changes are reviewed in git",
        required=False,
        initial=True,
        help_text="Its past is replayed, and what is merged takes effect at once, on your grant. "
        "Otherwise each change waits in the queue.",
    )

    def __init__(self, caller: Caller, *args: Any) -> None:
        super().__init__(*args)
        if not can_grant(caller):
            del self.fields["reviewed_in_git"]


@read_page("sources/list.html")
def sources(request: HttpRequest, read: Read) -> Context:
    return {"standings": standings(read)}


@project_page(Right.WRITE)
def connect(request: HttpRequest, caller: Caller) -> HttpResponse:
    """No redirect: the token would have to wait for it in the session or in a cookie."""
    form = RepositoryForm(caller, posted(request))
    context: Context = {"address": address_of(caller.project)}
    if form.is_valid():
        with form.showing_refusals():
            context["issued"] = add_assistant(caller, owner=person(request), **form.cleaned_data)
    return render_form(request, "sources/connect.html", form, context)


def address_of(project: Project) -> str:
    return f"{settings.CORRIGENDA_URL}{reverse('record', args=[project.slug])}"
