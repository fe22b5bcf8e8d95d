"""Verifying, restoring altered rows, and what an auditor downloads."""

from contextlib import suppress

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET

from memory.actions.explain_comparison import explain_comparison
from memory.actions.repair import repair
from memory.actions.verify import verify_soon
from memory.chain.checkpoints import Checkpoint
from memory.errors import Invalid, WrongState
from memory.permissions import Caller, Right
from memory.reads.comparisons import comparisons
from memory.reads.exports.ledger import checkpoint, ledger_export
from review.web.access import project_page, project_post
from review.web.attachments import saved_as
from review.web.forms import Form, FreeText, done, posted, render_form


@project_post(Right.AUDIT)
def verify_now(request: HttpRequest, caller: Caller) -> HttpResponse:
    upload = request.FILES.get("checkpoint")
    try:
        kept = Checkpoint.read(upload) if upload else None
        result = verify_soon(caller, kept)
    except (Invalid, WrongState) as refusal:
        messages.error(request, refusal.message)
    else:
        if result is None:
            messages.info(request, "Verification has begun. Its result will appear on this page.")
        elif not result.problem and not comparisons(caller.project).unexplained:
            since = f" It holds all {kept.seq:,} events of your checkpoint." if kept else ""
            messages.success(request, f"The ledger is intact.{since}")
    return redirect("ledger", caller.project.slug)


@project_post(Right.OVERSEE)
def repair_rows(request: HttpRequest, caller: Caller) -> HttpResponse:
    rows, strangers = repair(caller)
    if rows:
        messages.success(request, f"{rows:,} row{'s' * (rows > 1)} restored from the ledger.")
    else:
        messages.warning(request, "No row that the ledger names needed restoring.")
    if strangers:
        more = f", nor {len(strangers) - 1:,} more" if len(strangers) > 1 else ""
        messages.error(
            request,
            f"No event created entry {strangers[0]}{more}. Restoring cannot remove such a row, "
            "so its alert stays. Whoever runs this server must delete it.",
        )
    with suppress(WrongState):  # One is running already.
        verify_soon(caller)
    return redirect("ledger", caller.project.slug)


class ExplanationForm(Form):
    note = FreeText(
        label="What happened",
        rows=3,
        help_text="It is signed in your name, and stays on the ledger page.",
    )


@project_page(Right.DECIDE)
def explain(request: HttpRequest, caller: Caller, id: int) -> HttpResponse:
    failed = get_object_or_404(caller.project.failed_comparisons, pk=id)
    form = ExplanationForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            explain_comparison(caller, id, form.cleaned_data["note"])
            return done(
                request, "Your explanation is in the ledger.", "ledger", caller.project.slug
            )
    return render_form(request, "ledger/explain.html", form, {"failed": failed})


@require_GET
@project_page(Right.EXPORT)
def download_checkpoint(request: HttpRequest, caller: Caller) -> HttpResponse:
    made = checkpoint(caller)
    headers = saved_as(f"{made.project}-checkpoint-{made.seq}.json")
    return HttpResponse(made.line(), content_type="application/json", headers=headers)


@require_GET
@project_page(Right.EXPORT)
def download_ledger(request: HttpRequest, caller: Caller) -> StreamingHttpResponse:
    return ledger_file(caller)


def ledger_file(caller: Caller) -> StreamingHttpResponse:
    project = caller.project
    headers = saved_as(f"{project.slug}-ledger-{project.today()}.jsonl")
    return StreamingHttpResponse(
        ledger_export(caller), content_type="application/jsonl", headers=headers
    )
