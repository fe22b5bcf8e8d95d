"""The page on which a person lets a client be an assistant of theirs."""

from http import HTTPStatus

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import slugify

from memory.actions.assistants import NAME_LENGTH, connect_client
from memory.errors import Invalid, NotFound
from memory.models import Door, Person
from memory.permissions import Caller, Right, callers
from memory.reads.people import must_set_up_totp
from review.operations.addresses import mcp_address, slug_in_address
from review.pages.oauth.asking import Asking
from review.web.access import person
from review.web.forms import Form, FreeText, posted, render_form


class ConsentForm(Form):
    name = FreeText(
        label="Name of the assistant",
        required=True,
        help_text="History shows it. If you have an assistant of this name, the client joins it.",
    )


def consent(request: HttpRequest) -> HttpResponse:
    asking, slug = Asking.checked(request.GET), _slug_asked_for(request)
    if request.POST.get("decision") == "deny":
        return _back_to_client(asking.deny())
    mine = _candidates(person(request), slug)
    context = {"asking": asking, "client_name": asking.client.name or "A client", "slug": slug}
    if not mine:
        return render(request, "oauth/outsider.html", context, status=HTTPStatus.NOT_FOUND)
    if len(mine) > 1:
        choices = [(caller.project, _asking_for(request, caller)) for caller in mine]
        return render(request, "oauth/choose.html", context | {"choices": choices})
    [caller] = mine
    context |= {"wanted": caller.project, "may_write": caller.may(Right.WRITE)}
    if must_set_up_totp(person(request), caller.project.slug):
        return render(request, "oauth/two_step.html", context, status=HTTPStatus.FORBIDDEN)
    suggested = slugify(asking.client.name, allow_unicode=True)[:NAME_LENGTH] or "assistant"
    form = ConsentForm(posted(request), initial={"name": suggested})
    if form.is_valid():
        with form.showing_refusals(), transaction.atomic():
            given, address = asking.allow(person(request), caller.project.slug)
            connect_client(caller, form.cleaned_data["name"], given)
            return _back_to_client(address)
    return render_form(request, "oauth/consent.html", form, context)


def _slug_asked_for(request: HttpRequest) -> str | None:
    """Older clients do not say which address they want, and the person is asked."""
    slugs = [slug_in_address(address) for address in request.GET.getlist("resource")]
    if None in slugs or len(set(slugs)) > 1:
        raise Invalid(
            f"A client signs in at the address of one project, {mcp_address('SLUG')}. "
            "Copy it from that project's page “Connect an assistant”."
        )
    return slugs[0] if slugs else None


def _candidates(who: Person, slug: str | None) -> list[Caller]:
    try:
        return [Caller.find(who, slug, Door.PAGE)] if slug else callers(who, Door.PAGE)
    except NotFound:
        return []


def _asking_for(request: HttpRequest, caller: Caller) -> str:
    query = request.GET.copy()
    query["resource"] = mcp_address(caller.project.slug)
    return f"?{query.urlencode()}"


def _back_to_client(address: str) -> HttpResponse:
    """Django's own redirects refuse an app's scheme."""
    return HttpResponse(status=HTTPStatus.SEE_OTHER, headers={"Location": address})
