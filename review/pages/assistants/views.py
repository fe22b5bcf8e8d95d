"""A project's assistants and their tokens, and how to connect one."""

from typing import Any, NamedTuple

from allauth.idp.oidc.models import Client
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory import consents
from memory.actions import assistants as actions
from memory.errors import Invalid
from memory.models import Assistant, Token
from memory.permissions import Caller, Right
from memory.reads.exports.context import agents_md
from review.operations.addresses import mcp_address
from review.pages.assistants.clients import PLACEHOLDER, signing_in, with_token
from review.pages.assistants.forms import AssistantForm, TokenForm
from review.web.access import person, project_button, project_page, project_post
from review.web.attachments import saved_as
from review.web.forms import posted, render_form


class AssistantRow(NamedTuple):
    assistant: Assistant
    is_mine: bool
    can_manage: bool
    # A consent comes with its client, for as long as that is signed in.
    tokens: list[tuple[Token, Client | None]]


@project_page()
def assistants(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = AssistantForm(caller, posted(request))
    if created := _create(request, caller, form):
        return created
    rows = _rows(caller)
    context = {
        "active": [row for row in rows if row.assistant.is_active],
        "revoked": [row.assistant for row in rows if not row.assistant.is_active],
        "can_grant": actions.can_grant(caller),
        "lifetimes": TokenForm().fields["expires"],
    }
    return render_form(request, "assistants/list.html", form, context)


@project_page()
def connect(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = AssistantForm(caller, posted(request))
    if created := _create(request, caller, form):
        return created
    return render_form(request, "assistants/connect.html", form, _guide(caller, PLACEHOLDER))


@project_post()
def new_token(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        raise Invalid("Choose when the token expires from the list.")
    issued = actions.issue_token(caller, number, expires_at=form.expires_at)
    return _show_once(request, caller, issued)


@project_button(Right.MANAGE, on="assistants")
def may_end(request: HttpRequest, caller: Caller, number: int) -> str:
    granted = "grant" in request.POST
    actions.set_may_end(caller, number, granted)
    return "It may now declare work done." if granted else "Its endings now go through review."


@project_button(Right.MANAGE, on="assistants")
def reviewed_in_git(request: HttpRequest, caller: Caller, number: int) -> str:
    granted = "grant" in request.POST
    actions.set_reviewed_in_git(caller, number, granted)
    return "Its syncs now take effect at once." if granted else "Its syncs now wait for review."


@project_button(on="assistants")
def revoke(request: HttpRequest, caller: Caller, number: int) -> str:
    actions.revoke_assistant(caller, number)
    return "The assistant is revoked. History keeps its name."


@project_button(on="assistants")
def revoke_one_token(request: HttpRequest, caller: Caller, number: int) -> str:
    actions.revoke_token(caller, number)
    return "The token is revoked."


@require_safe
@project_page()
def export_agents_md(request: HttpRequest, caller: Caller) -> HttpResponse:
    return HttpResponse(
        agents_md(caller),
        content_type="text/markdown; charset=utf-8",
        headers=saved_as("AGENTS.md"),
    )


def _create(request: HttpRequest, caller: Caller, form: AssistantForm) -> HttpResponse | None:
    if form.is_valid():
        with form.showing_refusals():
            issued = actions.add_assistant(
                caller,
                form.cleaned_data["name"],
                person(request),
                may_end=form.cleaned_data.get("may_end", False),
                reviewed_in_git=form.cleaned_data.get("reviewed_in_git", False),
                expires_at=form.expires_at,
            )
            return _show_once(request, caller, issued)
    return None


def _show_once(request: HttpRequest, caller: Caller, issued: actions.Issued) -> HttpResponse:
    """No redirect: the token would have to wait for it in the session or in a cookie."""
    context = _guide(caller, issued.secret) | {"issued": issued}
    return render(request, "assistants/connect.html", context)


def _guide(caller: Caller, token: str) -> dict[str, Any]:
    address = mcp_address(caller.project.slug)
    return {
        "signing_in": signing_in(caller.project),
        "with_token": with_token(caller.project, token),
        "address": address,
        "project_url": address.removesuffix("mcp"),
        "is_https": address.startswith("https:"),
        "token": token,
    }


def _rows(caller: Caller) -> list[AssistantRow]:
    """One's own come first."""
    tokens = Token.objects.filter(revoked_at=None).order_by("pk")
    found = caller.project.assistants.select_related(
        "actor", "owner__actor", "may_end_granted_by", "git_granted_by"
    ).prefetch_related(Prefetch("tokens", tokens))
    live = consents.live(caller.project)
    rows = [
        AssistantRow(
            one,
            caller.answers_for(one.actor),
            actions.can_manage(caller, one.actor.person_id),
            [(token, live.get(token.digest)) for token in one.tokens.all()],
        )
        for one in found.order_by("actor__name")
    ]
    return sorted(rows, key=lambda row: not row.is_mine)
