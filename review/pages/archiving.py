"""The end of a project: a lead archives it, and a site admin may then delete it."""

from django import forms
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.views.decorators.http import require_GET

from memory.actions.archive import archive_project, unarchive_project
from memory.actions.delete_project import delete_project
from memory.models import Project
from memory.permissions import Caller, Right
from memory.reads.projects import archived, deletable, needs_ledger
from review.pages.ledger.integrity import ledger_file
from review.web.access import project_button, site_admin
from review.web.forms import Form, done, posted, render_form


class DeletionForm(Form):
    def __init__(self, request: HttpRequest, project: Project) -> None:
        super().__init__(posted(request))
        self.slug = project.slug
        if needs_ledger(project):
            self.fields["slug"] = forms.CharField(
                label=f"To confirm, type {project.slug}",
                widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
            )

    def clean_slug(self) -> None:
        if self.cleaned_data["slug"].lower() != self.slug:
            raise forms.ValidationError(f"That is not {self.slug}. Nothing was deleted.")


@project_button(Right.OVERSEE, on="settings")
def archive(request: HttpRequest, caller: Caller) -> str:
    archive_project(caller)
    return f"{caller.project} has left the queue and the menu. Find it under All projects."


@project_button(Right.OVERSEE, on="settings")
def unarchive(request: HttpRequest, caller: Caller) -> str:
    unarchive_project(caller)
    return f"{caller.project} is in use again."


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    admin = site_admin(request)
    doomed = deletable(admin, pk)
    form = DeletionForm(request, doomed)
    if form.is_valid():
        with form.showing_refusals():
            delete_project(admin, doomed)
            return done(request, f"{doomed} is deleted.", "projects")
    # Not as `project`, which would show its tabs to an admin who may not open them.
    context = {"doomed": doomed, "is_example": not needs_ledger(doomed)}
    return render_form(request, "project/delete.html", form, context)


@require_GET
def take_ledger(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    admin = site_admin(request)
    return ledger_file(admin.inside(archived(admin, pk)))
