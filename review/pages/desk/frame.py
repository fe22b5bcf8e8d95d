"""What the pages of all items share: the bar of actions, the way on, and what is withheld."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from memory.actions.repair import repair
from memory.errors import Tampered
from memory.limits import LIMITS
from memory.models.numbered import row_id
from memory.permissions import Caller, Right
from memory.text.plurals import counted
from review.pages.queue import QueuePlace
from review.web.access import View, project_page, project_post
from review.web.forms import Form, done, render_form

Placing = Callable[[HttpRequest, Caller, int], QueuePlace]
ItemView = Callable[[HttpRequest, Caller, int], HttpResponse]

STEPS = {"next": 1, "back": -1}


class Action(NamedTuple):
    """A button of the bar, or with `href` a link. On every page `a` agrees and `r` declines."""

    key: str
    label: str
    decision: str = ""
    # The field that has to be filled in first.
    needs: str = ""
    # Its label once the words have been edited.
    if_edited: str = ""
    is_disabled: bool = False
    href: str = ""

    @property
    def tone(self) -> str:
        return {"a": "primary", "r": "danger"}.get(self.key, "")


class Bar(NamedTuple):
    actions: Sequence[Action]
    # What the note is for. With None there is no note.
    note: str | None = None


class Editor(NamedTuple):
    """A field for other words than `before`."""

    before: str
    # What the field holds until the reader types.
    offered: str
    typed: str | None
    label: str
    help: str

    @property
    def statement(self) -> str:
        return (self.offered if self.typed is None else self.typed).replace("\r\n", "\n")

    @property
    def is_edited(self) -> bool:
        return self.statement.strip() != self.before.strip()


def typed_edit(request: HttpRequest) -> str:
    """To show where there is no editor any more, because the item was decided meanwhile."""
    typed = request.POST.get("statement", "")
    given = (request.POST.get(name, "").split() for name in ("before", "offered"))
    return "" if typed.split() in given else typed


def placed_as(what: str) -> Placing:
    return lambda request, caller, number: QueuePlace(
        request, (what, row_id(caller.project.pk, number))
    )


def desk_page(place: Placing, *, to_post: Right) -> Callable[[ItemView], View]:
    """`?go=next` is its own request, so that reading an item does not pay for ordering them all."""

    def decorate(view: ItemView) -> View:
        @functools.wraps(view)
        def page(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
            if request.method == "GET" and (step := STEPS.get(request.GET.get("go", ""))):
                return redirect(place(request, caller, number).onward(step))
            if request.POST.get("decision") == "restore":
                return _restore(request, caller)
            try:
                return view(request, caller, number)
            except Tampered as refusal:
                form = Form()
                form.refusal = refusal if request.method == "POST" else None
                return withheld(request, caller, form, {"problem": refusal.message})

        return project_page(to_post=to_post)(page)

    return decorate


@project_post(Right.WRITE)
def edit_preview(request: HttpRequest, caller: Caller) -> HttpResponse:
    """How the words being typed differ from those that the editor began with."""
    texts = {name: request.POST.get(name, "") for name in ("before", "statement")}
    shown = {name: text.replace("\r\n", "\n")[: LIMITS.text] for name, text in texts.items()}
    return render(request, "desk/_edit.html", shown)


def withheld(
    request: HttpRequest, caller: Caller, form: Form, context: Mapping[str, Any]
) -> HttpResponse:
    """An item that cannot be judged, because a part of it does not match the ledger."""
    bar = Bar([Action("a", "Restore from the ledger", "restore")])
    shown = {"bar": bar if caller.may(Right.MANAGE) else None, "is_withheld": True}
    return render_form(request, "desk/withheld.html", form, {**context, **shown})


def _restore(request: HttpRequest, caller: Caller) -> HttpResponse:
    if rows := repair(caller).restored:
        outcome = f"{counted(rows, 'row')} restored from the ledger."
        return done(request, outcome, request.get_full_path())
    messages.warning(request, "No row that the ledger names needed restoring.")
    return redirect(request.get_full_path())
