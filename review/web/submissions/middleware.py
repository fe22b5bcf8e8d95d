"""Lets the first arrival of a form through, and gives its reply to those that repeat it.

It stands outside the session and CSRF middleware, since a first arrival that signs someone in
voids both the session and the CSRF token of the second.
"""

import datetime
import time
from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from review.web.submissions import FIELD
from review.web.submissions.arrivals import Arrival
from review.web.submissions.models import KNOWN_FOR, REPLAYED_FOR, Submission

Handler = Callable[[HttpRequest], HttpResponse]

# A repeat holds one of few threads while it waits, and a proxy gives up after a minute.
PATIENCE_SECONDS = 20.0
# By then, the process that took the first arrival is taken to have died.
ABANDONED_AFTER = datetime.timedelta(minutes=5)
_ONLY_LOOKS = "corrigenda.only_looks"


def only_looks(request: HttpRequest) -> None:
    """For a POST that changes nothing, such as a preview: a reload is to look again."""
    request.META[_ONLY_LOOKS] = True


def once(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not _is_from_a_page(request):
            return get_response(request)
        arrival = Arrival(request)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while earlier := _claim(arrival):
            if earlier.is_answered:
                reply = arrival.unseal(bytes(earlier.sealed_reply or b""))
                return reply or _notice(request, "forms/sent_before.html")
            if time.monotonic() > deadline:
                return _notice(request, "forms/under_way.html")
            time.sleep(0.1)
        response = get_response(request)
        _settle(arrival, response)
        return response

    return middleware


def _is_from_a_page(request: HttpRequest) -> bool:
    """Scripts send no such field, and htmx sends it with every hint that it asks for."""
    return (
        request.method == "POST"
        and settings.CSRF_COOKIE_NAME in request.COOKIES
        and "HX-Request" not in request.headers
        and bool(request.POST.get(FIELD))
    )


@transaction.atomic
def _claim(arrival: Arrival) -> Submission | None:
    """Takes the form's turn, or gives the submission that this one repeats or must wait for."""
    now = timezone.now()
    claim = {"digest": arrival.digest, "at": now, "is_answered": False, "sealed_reply": None}
    last, is_first = Submission.objects.select_for_update().get_or_create(claim, pk=arrival.form)
    if is_first:
        return None
    if last.digest == arrival.digest if last.is_answered else now - last.at < ABANDONED_AFTER:
        return last
    Submission.objects.filter(pk=last.pk).update(**claim)
    return None


def _settle(arrival: Arrival, response: HttpResponse) -> None:
    now, claimed = timezone.now(), Submission.objects.filter(pk=arrival.form)
    if _may_have_acted(arrival.request, response):
        sealed = None if response.streaming else arrival.seal(response)
        claimed.update(at=now, is_answered=True, sealed_reply=sealed)
    else:
        claimed.delete()
    kept = Submission.objects.filter(sealed_reply__isnull=False)
    kept.filter(at__lt=now - REPLAYED_FOR).update(sealed_reply=None)
    Submission.objects.filter(at__lt=now - KNOWN_FOR).delete()


def _may_have_acted(request: HttpRequest, response: HttpResponse) -> bool:
    """What was turned away can be tried again."""
    # django-allauth shows a form's errors with status 200.
    form = (getattr(response, "context_data", None) or {}).get("form")
    return not (
        response.status_code >= 400
        or (form and form.errors)
        or response.get("Location", "").startswith(f"{settings.LOGIN_URL}?next=")
        or request.META.get(_ONLY_LOOKS)
    )


def _notice(request: HttpRequest, template: str) -> HttpResponse:
    page = render_to_string(template, {"address": request.get_full_path()})
    response = HttpResponse(page, status=409, headers={"X-Frame-Options": "DENY"})
    add_never_cache_headers(response)
    return response
