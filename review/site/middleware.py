import sys
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.signals import got_request_exception
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import resolve

from review.installation.outages import outage_of
from review.site.health import healthz
from review.statuses import RETRY_SECONDS

Handler = Callable[[HttpRequest], HttpResponse]
OUTAGE = "corrigenda.outage"


def front_door(get_response: Handler) -> Handler:
    """Answers those who come by another name than the public one: probes, and lost operators."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":
            return healthz(request)
        try:
            request.get_host()
        except DisallowedHost:
            advice = "This server does not go by that name. Its operator sets CORRIGENDA_URL.\n"
            return HttpResponse(advice, status=400, content_type="text/plain")
        return get_response(request)

    return middleware


def token_shortcut(get_response: Handler) -> Handler:
    """Takes API requests straight to their views. The middleware below is all for browsers."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path.startswith("/api/v1/projects/"):
            return get_response(request)
        request.resolver_match = match = resolve(request.path_info)
        response: HttpResponse = match.func(request, *match.args, **match.kwargs)
        response["Cache-Control"] = "no-store"
        if not response.streaming:
            response["Content-Length"] = len(response.content)
        return response

    return middleware


def outage_notice(get_response: Handler) -> Handler:
    """Answers 503, not 500, with its cause, where that is an outage."""
    # Unlike process_exception, the signal also hears of failures in other middleware.
    got_request_exception.connect(_note_outage)

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not (outage := request.META.get(OUTAGE)):
            return response
        page = render_to_string("503.html", {"cause": outage.cause})
        return HttpResponse(page, status=503, headers={"Retry-After": str(RETRY_SECONDS)})

    return middleware


def _note_outage(request: HttpRequest | None, **_: Any) -> None:
    if request and (outage := outage_of(sys.exception())):
        request.META[OUTAGE] = outage


def content_security_policy(get_response: Handler) -> Handler:
    policy = {
        "default-src": "'self'",
        "img-src": "'self' data:",
        "object-src": "'none'",
        "base-uri": "'none'",
        "frame-ancestors": "'none'",
    }
    leaving = "; ".join(f"{directive} {sources}" for directive, sources in policy.items())
    # Browsers hold every redirect after a form to form-action. Single sign-on passes through
    # hosts that only the provider knows, and a consent through those that only the client does.
    has_sso = getattr(settings, "SOCIALACCOUNT_PROVIDERS", {}).get("openid_connect", {}).get("APPS")
    usual = leaving if has_sso else f"{leaving}; form-action 'self'"

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_consent = request.resolver_match and request.resolver_match.url_name == "consent"
        response.headers.setdefault("Content-Security-Policy", leaving if is_consent else usual)
        return response

    return middleware
