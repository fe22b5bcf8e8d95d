"""Only these views of the identity provider can be reached: it signs nobody in to other sites."""

from django.urls import path, re_path

from review.pages.oauth import consent, discovery, endpoints

urlpatterns = [
    path(".well-known/oauth-authorization-server", discovery.authorization_server),
    re_path(
        r"^\.well-known/oauth-protected-resource/p/(?P<slug>[-a-zA-Z0-9_]+)/mcp/?$",
        discovery.protected_resource,
    ),
    path("oauth/authorize", consent.consent, name="consent"),
    path("oauth/token", endpoints.token, name="oauth_token"),
    path("oauth/register", endpoints.register, name="oauth_register"),
    path("oauth/revoke", endpoints.revoke, name="oauth_revoke"),
]
