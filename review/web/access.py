"""The one way in to a project's pages."""

import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, cast

from django.contrib import messages
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from memory.errors import NotFound, WrongState
from memory.models import Door, Person
from memory.permissions import Admin, Caller, Right
from memory.reads.reading import Read, enter, reading
from review.web import submissions
from review.web.forms import Form, render_form

P = ParamSpec("P")
Context = dict[str, Any]
View = Callable[..., HttpResponseBase]
ProjectView = Callable[Concatenate[HttpRequest, Caller, P], HttpResponseBase]


def person(request: HttpRequest) -> Person:
    """Whoever is signed in. Every view requires that, unless it opts out."""
    return cast(Person, request.user)


def site_admin(request: HttpRequest) -> Admin:
    """Refuses anyone else at once, so that they are not shown a form that they cannot send."""
    admin = Admin(person(request))
    admin.require()
    return admin


def project_page(
    right: Right = Right.READ, *, to_post: Right | None = None
) -> Callable[[ProjectView[P]], View]:
    """Turns the URL's `slug` into a `Caller`. Outsiders get 404, and insiders may get 403."""

    def decorate(view: ProjectView[P]) -> View:
        @functools.wraps(view)
        def page(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            caller = Caller.find(person(request), slug, Door.PAGE)
            request.caller = caller  # type: ignore[attr-defined]
            enter(caller, to_post if to_post and request.method == "POST" else right)
            with timezone.override(caller.project.zone):
                return cast(View, view)(request, caller, **arguments)

        return page

    return decorate


def project_post(right: Right = Right.READ) -> Callable[[ProjectView[P]], View]:
    """For an address that a form is sent to, and that has no page of its own."""
    return lambda view: require_POST(project_page(right)(view))


def project_button(
    right: Right = Right.READ, *, on: str, numbered: bool = False
) -> Callable[[Callable[Concatenate[HttpRequest, Caller, P], str]], View]:
    """For a button of the page named `on`, to which it leads back. The view gives the outcome.

    Where that page was out of date, it is shown afresh with the reason. A script gets the status.
    With `numbered`, the page is that of the row which the button is about.
    """

    def decorate(view: Callable[..., str]) -> View:
        @functools.wraps(view)
        def press(request: HttpRequest, caller: Caller, **arguments: Any) -> HttpResponseBase:
            try:
                messages.success(request, view(request, caller, **arguments))
            except (WrongState, NotFound) as refusal:
                if submissions.FIELD not in request.POST:
                    raise
                messages.error(request, refusal.message)
            return redirect(on, caller.project.slug, *(arguments.values() if numbered else ()))

        return project_post(right)(cast(View, press))

    return decorate


def read_page(
    template: str, right: Right = Right.READ
) -> Callable[[Callable[Concatenate[HttpRequest, Read, P], Context]], View]:
    """For a page that only shows. The view gives its context, from one snapshot."""

    def decorate(view: Callable[..., Context]) -> View:
        @functools.wraps(view)
        def page(request: HttpRequest, caller: Caller, **arguments: Any) -> HttpResponseBase:
            with reading(caller) as read:
                context = view(request, read, **arguments)
            context["altered"] = read.withheld
            return render_form(request, template, context.get("form", Form()), context)

        return project_page(right)(cast(View, require_safe(page)))

    return decorate
