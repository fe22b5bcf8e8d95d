"""Fragments that help while someone types: similar entries, the premise picker, the live diff."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from memory.limits import LIMITS
from memory.models import Entry
from memory.permissions import Caller, Right
from memory.reads import drafting
from memory.reads.reading import reading
from memory.text.loss import losses
from review.web.access import project_post
from review.web.forms import Form, numbers_in


@project_post(Right.WRITE)
def similar(request: HttpRequest, caller: Caller) -> HttpResponse:
    typed = _typed(request, "statement", LIMITS.text)
    with reading(caller) as read:
        entries = drafting.similar_entries(read, typed)
    return render(request, "entries/_similar.html", {"entries": entries})


@project_post(Right.WRITE)
def pick(request: HttpRequest, caller: Caller) -> HttpResponse:
    query = _typed(request, "pick", LIMITS.query)
    ticked = numbers_in(request.POST, "derived_from")[: LIMITS.links]
    with reading(caller) as read:
        named = numbers_in(request.POST, "pick")
        offered, approximate = drafting.possible_premises(read, query, named, ticked)
        context = {"picked": read.archived(ticked), "offered": offered, "approximate": approximate}
    return render(request, "entries/_picked.html", context | {"query": query})


@project_post(Right.WRITE)
def preview(request: HttpRequest, caller: Caller) -> HttpResponse:
    typed = _typed(request, "statement", LIMITS.text)
    with reading(caller) as read:
        olds = list(read.load(numbers_in(request.GET, "entries")[: LIMITS.links]).values())
    context = {"olds": olds, "typed": typed, "losses": losses((o.statement for o in olds), typed)}
    return render(request, "entries/_preview.html", context)


def picked(caller: Caller, form: Form) -> list[Entry]:
    """The premises that the form has, for the picker to start with."""
    numbers = (
        form.cleaned_data.get("derived_from") if form.is_bound else form.initial["derived_from"]
    )
    if not numbers:
        return []
    with reading(caller) as read:
        return read.archived(numbers[: LIMITS.links])


def _typed(request: HttpRequest, name: str, limit: int) -> str:
    """Half-typed text is only looked up, so it is trimmed to fit and never refused."""
    return request.POST.get(name, "")[:limit].replace("\x00", "").replace("\r\n", "\n").strip()
