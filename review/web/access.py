"""The one way in to a project's pages."""

import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, cast

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from memory.models import Door, Person
from memory.permissions import Admin, Caller, Right
from memory.reads.reading import enter
from review.web.zones import in_project

P = ParamSpec("P")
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
) -> Callable[[ProjectView[P]], Callable[..., HttpResponseBase]]:
    """Turns the URL's `slug` into a `Caller`. Outsiders get 404, and insiders may get 403."""

    def decorate(view: ProjectView[P]) -> Callable[..., HttpResponseBase]:
        @functools.wraps(view)
        def page(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            caller = Caller.find(person(request), slug, Door.PAGE)
            request.caller = caller  # type: ignore[attr-defined]
            enter(caller, to_post if to_post and request.method == "POST" else right)
            with in_project(request, caller.project.zone):
                return cast(Callable[..., HttpResponseBase], view)(request, caller, **arguments)

        return page

    return decorate
