"""What clients call with no browser: django-allauth's views, held to what MCP needs."""

import functools
from collections.abc import Callable
from typing import Any, cast

import pydantic
from allauth.core import ratelimit
from allauth.core.internal.httpkit import extract_basic_auth
from allauth.idp.oidc import views
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from memory import consents
from review.operations.addresses import slug_in_address
from review.operations.problems import Misshapen
from review.pages.oauth import redirects
from review.pages.oauth.parameters import malformed

# Each type of grant, and the field that holds what it exchanges.
EXCHANGED = {"authorization_code": "code", "refresh_token": "refresh_token"}
MOST_BYTES = 10_000

View = Callable[[HttpRequest], HttpResponse]


def _endpoint(view: View) -> View:
    @functools.wraps(view)
    def endpoint(request: HttpRequest) -> HttpResponse:
        if request.META["QUERY_STRING"]:
            return _error("invalid_request", "Send the parameters in the body.")
        basic_id, _ = extract_basic_auth(request.headers)
        given = request.POST = request.POST.copy()  # type: ignore[assignment]
        # django-allauth looks for it in the body, though with a Basic header it need not be there.
        given["client_id"] = basic_id or given.get("client_id", "")
        if fault := malformed(request.POST):
            return _error("invalid_request", fault)
        return view(request)

    return csrf_exempt(login_not_required(require_POST(endpoint)))


revoke = _endpoint(views.revoke)


@_endpoint
def token(request: HttpRequest) -> HttpResponse:
    given = cast(QueryDict, request.POST)
    if (field := EXCHANGED.get(given.get("grant_type", ""))) is None:
        return _error("unsupported_grant_type", f"Use {' or '.join(EXCHANGED)}.")
    # With neither, a new token gets the scope and the audience that were consented to.
    given.pop("scope", None)
    wanted = set(map(slug_in_address, given.pop("resource", [])))
    with consents.exchanging(given.get(field, "")) as credential:
        if credential and wanted - set(map(slug_in_address, credential.get_resources())):
            return _error("invalid_target", "The consent is for another address.")
        response: HttpResponse = views.token(request)
    consents.sweep()
    return response


@csrf_exempt
@login_not_required
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    """RFC 7591. Anyone may register, since a client gets nothing until a person consents."""
    if len(request.body) > MOST_BYTES:
        return _error("invalid_client_metadata", f"Send no more than {MOST_BYTES:,} bytes.")
    try:
        sent = Metadata.model_validate_json(request.body)
    except pydantic.ValidationError as error:
        return _error("invalid_client_metadata", Misshapen(error.errors()).message)
    if not all(map(redirects.destination, sent.redirect_uris)):
        return _error("invalid_redirect_uri", redirects.RULE)
    if not ratelimit.consume(request, action="register_client"):
        return _error("temporarily_unavailable", "Too many registrations. Wait a minute.", 429)
    consents.sweep()
    metadata = sent.model_dump() | {"grant_types": list(EXCHANGED)}
    response: HttpResponse = Registration.as_view(metadata=metadata)(request)
    return response


class Metadata(pydantic.BaseModel):
    """What is kept of a registration. The server decides the scope and the flows."""

    redirect_uris: list[str]
    client_name: str | None = None
    token_endpoint_auth_method: str | None = None


class Registration(views.ClientRegistrationView):
    metadata: dict[str, Any] = {}

    def _get_client_metadata(self) -> dict[str, Any]:
        return self.metadata


def _error(code: str, description: str, status: int = 400) -> JsonResponse:
    return JsonResponse({"error": code, "error_description": description}, status=status)
