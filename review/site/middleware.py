from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse

from review.site.health import healthz

Handler = Callable[[HttpRequest], HttpResponse]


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


def content_security_policy(get_response: Handler) -> Handler:
    policy = {
        "default-src": "'self'",
        "img-src": "'self' data:",
        "object-src": "'none'",
        "base-uri": "'none'",
        "frame-ancestors": "'none'",
    }
    # Browsers hold every redirect after a form to form-action, and single sign-on passes
    # through hosts that only the provider knows.
    if not getattr(settings, "SOCIALACCOUNT_PROVIDERS", {}).get("openid_connect", {}).get("APPS"):
        policy["form-action"] = "'self'"
    header = "; ".join(f"{directive} {sources}" for directive, sources in policy.items())

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", header)
        return response

    return middleware
