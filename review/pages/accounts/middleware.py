"""Keeps a project that requires two-step sign-in from those of its leads who lack it."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from review.pages.accounts.two_step import has_totp, projects_requiring_totp
from review.web.access import person

# Any other page that names no project, such as the queue, is taken to show all of them.
SHOW_NO_PROJECT = ("/accounts/", "/people/")


class AccountMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        if not getattr(view, "login_required", True) or request.path.startswith(SHOW_NO_PROJECT):
            return None
        strict = {project.slug for project in projects_requiring_totp(person(request))}
        shown = {kwargs["slug"]} if "slug" in kwargs else strict
        if not shown & strict or has_totp(person(request)):
            return None
        set_up = reverse("mfa_activate_totp")
        is_fragment = "HX-Request" in request.headers
        return HttpResponseClientRedirect(set_up) if is_fragment else redirect(set_up)
