"""Where a person starts: home, a new project, its first steps, and the example."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from memory.actions.projects import create_project
from memory.errors import Forbidden
from memory.example import NAME, create_example
from memory.models import Door, Person, Project, Role
from memory.permissions import Caller
from review.web.access import person, project_page
from review.web.context import chrome_of
from review.web.forms import Form, Text, posted, render_form
from review.web.zones import reader_zone


class ProjectForm(Form):
    aliases = {"slug": "name"}

    name = Text(required=True, label="Project name", placeholder="Onboarding")

    def create(self, request: HttpRequest, lead: Person) -> Project:
        name = self.cleaned_data["name"]
        stem = slugify(name)[:40].strip("-_") or "project"
        taken = set(Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
        slugs = [stem, *(f"{stem}-{count}" for count in range(2, len(taken) + 2))]
        slug = next(slug for slug in slugs if slug not in taken)
        zone = reader_zone(request)
        return create_project(
            slug, [lead], Door.PAGE, name=name, time_zone=zone.key if zone else "UTC"
        )


def home(request: HttpRequest) -> HttpResponse:
    callers = chrome_of(request).callers
    if any(caller.role == Role.LEAD for caller in callers):
        return redirect("queue")
    if callers:
        return redirect("record", callers[0].project.slug)
    return render(request, "project/none.html")


def new_project(request: HttpRequest) -> HttpResponse:
    _require_admin(request)
    form = ProjectForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            return redirect("start", form.create(request, person(request)).slug)
    return render_form(request, "project/new.html", form)


@project_page()
def start(request: HttpRequest, caller: Caller) -> HttpResponse:
    return render(request, "project/start.html")


@require_POST
def example(request: HttpRequest) -> HttpResponse:
    _require_admin(request)
    if not any(caller.project.name == NAME for caller in chrome_of(request).callers):
        create_example(person(request))
    return redirect("queue")


def _require_admin(request: HttpRequest) -> None:
    if not person(request).is_admin:
        raise Forbidden("Only a site admin creates projects.")
