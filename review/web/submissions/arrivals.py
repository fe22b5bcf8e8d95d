"""One arrival of a form: what identifies it, and its reply in a shape that can be stored."""

import base64
import hashlib
import json

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from review.web.submissions import FIELD
from review.web.submissions.models import REPLAYED_FOR


class Replay(HttpResponse):
    """It may redirect, also to an app's own scheme, which `HttpResponseRedirect` would refuse."""

    @property
    def url(self) -> str:
        return self["Location"]


class Arrival:
    """All keys derive from the form's random field, which the server does not keep."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        shown, sent = [request.POST[FIELD], request.get_full_path()], _contents(request)
        self.form = _derive("form", shown).hex()
        self.digest = _derive("digest", shown, sent).hex()
        self._cipher = Fernet(base64.urlsafe_b64encode(_derive("reply", shown, sent)))

    def seal(self, response: HttpResponse) -> bytes:
        # Signing in changes the cookies, and a second click may come with the old or the new.
        changed = {name: cookie.value for name, cookie in response.cookies.items()}
        reply = {
            "browsers": [_browser(self.request.COOKIES), _browser(self.request.COOKIES | changed)],
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
            "content": response.content.decode("latin-1"),
        }
        return self._cipher.encrypt(json.dumps(reply).encode())

    def unseal(self, sealed: bytes) -> HttpResponse | None:
        """None once it is too old, and for another browser or one that has signed out since."""
        try:
            reply = json.loads(self._cipher.decrypt(sealed, int(REPLAYED_FOR.total_seconds())))
        except InvalidToken:
            return None
        if _browser(self.request.COOKIES) not in reply["browsers"]:
            return None
        content = reply["content"].encode("latin-1")
        response = Replay(content, status=reply["status"], headers=reply["headers"])
        for cookie in reply["cookies"]:
            response.cookies.load(cookie)
        return response


def _contents(request: HttpRequest) -> list[object]:
    contents: list[object] = [*request.POST.lists()]
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            contents.append([name, upload.name, digest.hexdigest()])
    return contents


def _browser(cookies: dict[str, str]) -> list[str]:
    names = (settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME)
    return [cookies.get(name, "") for name in names]


def _derive(purpose: str, *parts: object) -> bytes:
    salt = f"corrigenda.submission.{purpose}"
    return salted_hmac(salt, json.dumps(parts), algorithm="sha256").digest()
