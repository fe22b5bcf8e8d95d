import functools
from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, re_path
from django.views.decorators.csrf import csrf_exempt

from review.api.reference import reference
from review.api.routes import api
from review.operations import problems

View = Callable[..., HttpResponse]


def without_sign_in(view: View) -> View:
    """Needs no session, and a wrong method gets a problem document too."""

    @functools.wraps(view)
    def enter(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code != 405:
            return response
        detail = f"This route takes {response['Allow']}."
        refusal = problems.response_for(problems.problem(405, "method_not_allowed", detail))
        refusal["Allow"] = response["Allow"]
        return refusal

    return login_not_required(csrf_exempt(enter))


@without_sign_in
def no_such_route(request: HttpRequest) -> HttpResponse:
    detail = "There is no such route. Those that exist are listed at /api/v1/."
    return problems.response_for(problems.problem(404, "no_such_route", detail))


_patterns, _app, _namespace = api.urls
for _pattern in _patterns:
    assert isinstance(_pattern, URLPattern)
    _pattern.callback = without_sign_in(_pattern.callback)

urlpatterns = [
    path("", without_sign_in(reference), name="api_reference"),
    path("", (_patterns, _app, _namespace)),
    re_path("", no_such_route),
]
