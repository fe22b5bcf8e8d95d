"""Keeps a project that requires two-step sign-in from those of its leads who lack it."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from memory.reads.people import must_set_up_totp
from review.web.access import person

# Any other page that names no project, such as the queue, is taken to show all of them.
# The consent page has its project in the query, and asks for itself.
SHOW_NO_PROJECT = ("/accounts/", "/people/", "/oauth/")


class AccountMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        if not getattr(view, "login_required", True) or request.path.startswith(SHOW_NO_PROJECT):
            return None
        if not must_set_up_totp(person(request), kwargs.get("slug")):
            return None
        set_up = reverse("mfa_activate_totp")
        is_fragment = "HX-Request" in request.headers
        return HttpResponseClientRedirect(set_up) if is_fragment else redirect(set_up)
