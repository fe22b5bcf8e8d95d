"""What all pages share: the reader's time zone, htmx's needs, and refusals as pages."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.cache import patch_cache_control, patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect

from memory.errors import Refusal
from review.statuses import status_of
from review.web.zones import reader_zone


class PageMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with timezone.override(reader_zone(request)):
            response = self.get_response(request)
        location = response.get("Location", "")
        if "HX-Request" in request.headers and location.startswith(str(settings.LOGIN_URL)):
            # Otherwise the sign-in page would be swapped into a fragment.
            response = HttpResponseClientRedirect(str(settings.LOGIN_URL))
        patch_vary_headers(response, ["HX-Request"])
        # The Back button must not show a retired statement as current, or an erased one at all.
        patch_cache_control(response, no_store=True)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal):
            return None
        status = status_of(error)
        return render(request, "refused.html", {"refusal": error, "status": status}, status=status)
