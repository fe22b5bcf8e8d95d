"""The two documents by which a client finds, from a project's address alone, how to sign in."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from memory.consents import SCOPE
from review.operations.addresses import mcp_address
from review.pages.oauth.endpoints import EXCHANGED

AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"]


@login_not_required
@require_safe
def protected_resource(request: HttpRequest, slug: str) -> JsonResponse:
    """RFC 9728. The same for any slug, so that it tells no stranger which projects exist."""
    return JsonResponse(
        {
            "resource": mcp_address(slug),
            "resource_name": "Corrigenda",
            "authorization_servers": [settings.CORRIGENDA_URL],
            "scopes_supported": [SCOPE],
            "bearer_methods_supported": ["header"],
        }
    )


@login_not_required
@require_safe
def authorization_server(request: HttpRequest) -> JsonResponse:
    """RFC 8414."""
    issuer = settings.CORRIGENDA_URL
    return JsonResponse(
        {
            "issuer": issuer,
            "authorization_endpoint": issuer + reverse("consent"),
            "token_endpoint": issuer + reverse("oauth_token"),
            "registration_endpoint": issuer + reverse("oauth_register"),
            "revocation_endpoint": issuer + reverse("oauth_revoke"),
            "scopes_supported": [SCOPE],
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": list(EXCHANGED),
            "token_endpoint_auth_methods_supported": AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
            "code_challenge_methods_supported": ["S256"],
            "client_id_metadata_document_supported": settings.IDP_OIDC_CIMD_ENABLED,
            "authorization_response_iss_parameter_supported": True,
        }
    )
