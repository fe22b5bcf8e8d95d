"""Where a person starts: home, a new project, its first steps, and the example."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from memory.actions.projects import start_project
from memory.example import create_example
from memory.models import Person, Project, Role
from memory.permissions import Caller, memberships
from memory.reads.projects import directory, has_example
from review.pages.sources import address_of
from review.web.access import person, project_page, site_admin
from review.web.context import chrome_of
from review.web.forms import Form, FreeText, posted, render_form
from review.web.zones import reader_zone


class ProjectForm(Form):
    aliases = {"slug": "name"}

    name = FreeText(required=True, label="Project name", placeholder="Onboarding")

    def create(self, request: HttpRequest, lead: Person) -> Project:
        zone = reader_zone(request)
        return start_project(lead, self.cleaned_data["name"], zone.key if zone else "UTC")


def home(request: HttpRequest) -> HttpResponse:
    callers = chrome_of(request).callers
    if any(caller.role == Role.LEAD for caller in callers):
        return redirect("queue")
    if callers:
        return redirect("record", callers[0].project.slug)
    if memberships().filter(person=person(request)).exists():
        return redirect("projects")
    return render(request, "project/none.html")


@require_safe
def all_projects(request: HttpRequest) -> HttpResponse:
    return render(request, "project/all.html", directory(person(request))._asdict())


def new_project(request: HttpRequest) -> HttpResponse:
    site_admin(request)
    form = ProjectForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            return redirect("start", form.create(request, person(request)).slug)
    return render_form(request, "project/new.html", form)


@project_page()
def start(request: HttpRequest, caller: Caller) -> HttpResponse:
    return render(request, "project/start.html", {"address": address_of(caller.project)})


@require_POST
def example(request: HttpRequest) -> HttpResponse:
    admin = site_admin(request)
    if not has_example(person(request)):
        create_example(admin, person(request))
    return redirect("queue")
