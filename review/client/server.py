"""Calling a project's API. Whatever goes wrong is one sentence."""

import http.client
import json
import secrets
import urllib.error
import urllib.parse
import urllib.request
from typing import Any

from memory.errors import Refusal
from review.client.credentials import ProjectLink

PATIENCE = 120


class ServerAway(Refusal):
    """No answer, or none from Corrigenda. A later try may succeed."""

    code = "unavailable"


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would take the token along to wherever it is sent."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


class Server:
    """A route is relative to the project: `entries/12/checks`. A refusal keeps its `code`."""

    def __init__(self, link: ProjectLink, *, timeout: float = PATIENCE) -> None:
        self.link, self.timeout = link, timeout

    def get(self, route: str, **query: Any) -> Any:
        given = {name: value for name, value in query.items() if value is not None}
        return self._call(f"{route}?{urllib.parse.urlencode(given, doseq=True)}".rstrip("?"))

    def post(self, route: str, body: Any) -> Any:
        return self._call(route, json.dumps(body).encode(), "application/json")

    def upload(self, route: str, data: bytes) -> Any:
        """Sends `data` as the form's `file`, which may be far larger than a JSON body."""
        border = secrets.token_hex(16)
        head = f'--{border}\r\nContent-Disposition: form-data; name="file"; filename="file"\r\n\r\n'
        body = head.encode() + data + f"\r\n--{border}--\r\n".encode()
        return self._call(route, body, f"multipart/form-data; boundary={border}")

    def _call(self, route: str, body: bytes | None = None, kind: str = "") -> Any:
        server = self.link.server
        headers = {"Authorization": f"Bearer {self.link.token}", "User-Agent": "corrigenda"}
        headers |= {"Content-Type": kind} if kind else {}
        address = f"{server}/api/v1/projects/{self.link.slug}/{route}"
        request = urllib.request.Request(address, body, headers)
        try:
            try:
                opener = urllib.request.build_opener(_NoRedirects)
                with opener.open(request, timeout=self.timeout) as reply:
                    return json.load(reply)
            except urllib.error.HTTPError as error:
                with error:
                    raise self._refusal(error) from None
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            why = getattr(cause, "strerror", None) or cause
            raise ServerAway(f"{server} does not answer ({why}). Try again later.") from None
        except ValueError:
            raise ServerAway(f"{server} answers, but not as Corrigenda does.") from None

    def _refusal(self, error: urllib.error.HTTPError) -> Refusal:
        server = self.link.server
        if elsewhere := error.headers.get("Location"):
            return Refusal(
                f"{server} redirects to {elsewhere}, and the token was not sent there. "
                "If the project has moved, give its new address."
            )
        if error.headers.get_content_type() != "application/problem+json":
            kind = ServerAway if error.code >= 500 else Refusal
            return kind(f"{server} answers {error.code} {error.reason}, not as Corrigenda does.")
        problem = json.load(error)
        detail, code = str(problem.get("detail", error.reason)), problem.get("code")
        if error.code == 401:
            detail += f" Make a new one at {self.link.address}assistants/."
        elif code == "no_such_route":
            detail = f"{server} runs an older Corrigenda than this command. Upgrade the server."
        return (ServerAway if error.code >= 500 else Refusal)(detail, code=code)
