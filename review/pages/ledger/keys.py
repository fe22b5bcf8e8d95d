"""The keys that sign a project's events."""

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from memory.actions.keys import revoke_key, rotate_key
from memory.models import Key
from memory.permissions import Caller, Right
from review.web.access import project_page
from review.web.paging import Pager


@require_safe
@project_page()
def keys(request: HttpRequest, caller: Caller) -> HttpResponse:
    held = Key.objects.of(caller.project).exclude(actor=None).select_related("actor")
    in_order = held.order_by(F("revoked_at").desc(nulls_first=True), "actor__name")
    pager, root = Pager(request, "page", 100), Key.objects.find(caller.project, Key.ROOT_NUMBER)
    context = {"root": root} | pager.showing(pager.portion.of_counted(in_order))
    return render(request, "ledger/keys.html", context)


@require_POST
@project_page(Right.MANAGE)
def rotate(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    rotate_key(caller, number)
    messages.success(request, f"Key {number} is revoked, and a new one has taken its place.")
    return redirect("keys", caller.project.slug)


@require_POST
@project_page(Right.MANAGE)
def revoke(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    revoke_key(caller, number)
    messages.success(request, f"Key {number} is revoked. Its holder's next act makes a new one.")
    return redirect("keys", caller.project.slug)
