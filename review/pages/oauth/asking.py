"""A client's request for consent: checked by django-allauth, and answered by a redirect."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

from allauth.idp.oidc.internal.oauthlib.server import get_server
from allauth.idp.oidc.internal.oauthlib.utils import get_validator_context
from allauth.idp.oidc.models import Client
from django.conf import settings
from django.http import QueryDict
from oauthlib.common import add_params_to_uri
from oauthlib.oauth2.rfc6749 import errors

from memory.consents import SCOPE, Consent
from memory.errors import Invalid
from memory.models import Person
from review.operations.addresses import mcp_address
from review.pages.oauth import redirects
from review.pages.oauth.parameters import malformed

# All else is ignored, so that no request can ask for an identity, or to skip the question.
HEEDED = ("client_id", "redirect_uri", "state", "code_challenge", "code_challenge_method")


@dataclass(frozen=True)
class Asking:
    client: Client
    destination: redirects.Destination
    parameters: dict[str, str]

    @classmethod
    def checked(cls, query: QueryDict) -> "Asking":
        """A fault is told to the person: anyone can register, so no redirect is made unasked."""
        parameters = {name: str(query[name]) for name in HEEDED if query.get(name)}
        if fault := malformed(parameters):
            raise Invalid(f"The client's request cannot be answered: {fault}")
        if not (destination := redirects.destination(parameters.get("redirect_uri", ""))):
            raise Invalid(f"The client's request cannot be answered. {redirects.RULE}")
        is_pkce = "code_challenge" in parameters and query.get("code_challenge_method") == "S256"
        if query.get("response_type") != "code" or not is_pkce:
            raise Invalid("The client must ask for a code, and use PKCE with the method S256.")
        try:
            _, found = get_server().validate_authorization_request(_uri(parameters))
        except errors.InvalidClientIdError:
            raise Invalid(_why_unknown(parameters["client_id"])) from None
        except errors.OAuth2Error as error:
            cause = error.description or error.error
            raise Invalid(f"The client's request cannot be answered: {cause}") from None
        return cls(found["request"].client, destination, parameters)

    @property
    def publisher(self) -> str | None:
        """The host that its metadata document came from. A registered client has none."""
        return urlsplit(str(self.client.pk)).hostname

    def allow(self, person: Person, slug: str) -> tuple[Consent, str]:
        """Gives the consent, and the address that takes its code to the client."""
        context = get_validator_context()
        context.requested_resources = [mcp_address(slug)]
        credentials: dict[str, Any] = {"user": person}
        headers, _, _ = get_server().create_authorization_response(
            _uri(self.parameters), scopes=[SCOPE], credentials=credentials
        )
        return Consent(self.client.pk, context.grant_id), _issued(headers["Location"])

    def deny(self) -> str:
        state = [("state", self.parameters["state"])] if "state" in self.parameters else []
        answer = [("error", "access_denied"), *state]
        return _issued(add_params_to_uri(self.parameters["redirect_uri"], answer))


def _uri(parameters: dict[str, str]) -> str:
    return "/?" + urlencode(parameters | {"response_type": "code", "scope": SCOPE})


def _issued(uri: str) -> str:
    """RFC 9207: a client that uses several servers must know which one has answered."""
    return str(add_params_to_uri(uri, [("iss", settings.CORRIGENDA_URL)]))


def _why_unknown(client_id: str) -> str:
    if not client_id.startswith("https://"):
        return (
            "This client is not registered here, or is no longer. "
            "Remove this server from the client, and add it again."
        )
    host = client_id.split("/")[2].partition(":")[0][:100]
    if host in settings.IDP_OIDC_CIMD_ALLOWED_HOSTS:
        return f"The client's description at {host} is faulty or out of reach. Try again."
    return (
        f"This server does not take clients' descriptions from {host}. Its operator can add that "
        "host to CORRIGENDA_CLIENT_HOSTS. Until then, connect with a token."
    )
