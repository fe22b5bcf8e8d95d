"""What all pages share: the reader's time zone, htmx's needs, and refusals as pages."""

from collections.abc import Callable
from pathlib import PurePosixPath

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import is_valid_path
from django.utils import timezone
from django.utils.cache import patch_cache_control, patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect

from memory.errors import Refusal
from review.statuses import RETRY_SECONDS, status_of
from review.web.zones import reader_zone

NOT_SENT = "Nothing was sent just now. If you had to sign in first, press the button again."


class PageMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with timezone.override(reader_zone(request)):
            response = self.get_response(request)
        if response.status_code == 405 and not response.content and _is_for_people(request):
            response = _wrong_method(request, response)
        location = response.get("Location", "")
        if "HX-Request" in request.headers and location.startswith(str(settings.LOGIN_URL)):
            # The sign-in page must not be swapped into a fragment, nor interrupt someone's typing.
            leaving = HttpResponseClientRedirect(str(settings.LOGIN_URL))
            response = HttpResponse(status=401) if request.method == "POST" else leaving
        if response.status_code == 503:
            response.setdefault("Retry-After", str(RETRY_SECONDS))
        patch_vary_headers(response, ["HX-Request"])
        # The Back button must not show a retired statement as current, or an erased one at all.
        patch_cache_control(response, no_store=True)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal):
            return None
        status = status_of(error)
        return render(request, "refused.html", {"refusal": error, "status": status}, status=status)


def _is_for_people(request: HttpRequest) -> bool:
    view = request.resolver_match and request.resolver_match.func
    return not getattr(view, "csrf_exempt", False)


def _wrong_method(request: HttpRequest, bare: HttpResponse) -> HttpResponse:
    """Signing in leads on, by GET, to where a form was being sent. Go to the page above that."""
    if request.method not in ("GET", "HEAD"):
        context = {"refusal": Refusal("This page only shows. No form can be sent to it.")}
        response = render(request, "refused.html", context, status=405)
        response["Allow"] = bare["Allow"]
        return response
    # Reading the messages drops them, so passing two such addresses leaves one.
    for message in [m for m in messages.get_messages(request) if m.message != NOT_SENT]:
        messages.add_message(request, message.level, message.message)
    messages.warning(request, NOT_SENT)
    above = (f"{path}/" for path in PurePosixPath(request.path_info).parents[:-1])
    return redirect(next(filter(is_valid_path, above), "/"))
