"""The keys that sign a project's events."""

from django.db.models import F
from django.http import HttpRequest

from memory.actions.keys import revoke_key, rotate_key
from memory.models import Key
from memory.permissions import Caller, Right
from memory.reads.events import root_key
from memory.reads.reading import Read
from review.web.access import Context, project_button, read_page
from review.web.paging import Pager


@read_page("ledger/keys.html")
def keys(request: HttpRequest, read: Read) -> Context:
    held = Key.objects.of(read.project).exclude(actor=None).select_related("actor")
    in_order = held.order_by(F("revoked_at").desc(nulls_first=True), "actor__name")
    pager = Pager(request, "page", 100)
    page = pager.portion.of_counted(in_order)
    return pager.showing(page.holding(read.intact(page)), root=root_key(read))


@project_button(Right.OVERSEE, on="keys")
def rotate(request: HttpRequest, caller: Caller, number: int) -> str:
    rotate_key(caller, number)
    return f"Key {number} is revoked, and a new one has taken its place."


@project_button(Right.OVERSEE, on="keys")
def revoke(request: HttpRequest, caller: Caller, number: int) -> str:
    revoke_key(caller, number)
    return f"Key {number} is revoked. Its holder's next act makes a new one."
