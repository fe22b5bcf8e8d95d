"""The keys that sign a project's events."""

from django.db.models import F
from django.http import HttpRequest, HttpResponse

from memory.actions.keys import revoke_key, rotate_key
from memory.models import Key
from memory.permissions import Caller, Right
from memory.reads.events import root_key
from memory.reads.reading import Read
from review.web.access import Context, project_post, read_page
from review.web.forms import done
from review.web.paging import Pager


@read_page("ledger/keys.html")
def keys(request: HttpRequest, read: Read) -> Context:
    held = Key.objects.of(read.project).exclude(actor=None).select_related("actor")
    in_order = held.order_by(F("revoked_at").desc(nulls_first=True), "actor__name")
    pager = Pager(request, "page", 100)
    page = pager.portion.of_counted(in_order)
    return pager.showing(page.holding(read.intact(page)), root=root_key(read))


@project_post(Right.OVERSEE)
def rotate(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    rotate_key(caller, number)
    outcome = f"Key {number} is revoked, and a new one has taken its place."
    return done(request, outcome, "keys", caller.project.slug)


@project_post(Right.OVERSEE)
def revoke(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    revoke_key(caller, number)
    outcome = f"Key {number} is revoked. Its holder's next act makes a new one."
    return done(request, outcome, "keys", caller.project.slug)
