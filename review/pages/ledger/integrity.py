"""Verifying, restoring altered rows, and what an auditor downloads."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_POST

from memory.actions.repair import repair
from memory.errors import Invalid, WrongState
from memory.ledger.background import verify_soon
from memory.ledger.checkpoints import Checkpoint
from memory.ledger.exports import checkpoint, ledger_export
from memory.ledger.verify import is_running
from memory.permissions import Caller, Right
from review.pages.access import project_page


@require_POST
@project_page(Right.AUDIT)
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
        elif not result.problem:
            since = f" It holds all {kept.seq:,} events of your checkpoint." if kept else ""
            messages.success(request, f"The ledger is intact.{since}")
    return redirect("ledger", caller.project.slug)


@require_POST
@project_page(Right.MANAGE)
def repair_rows(request: HttpRequest, caller: Caller) -> HttpResponse:
    if rows := repair(caller):
        messages.success(request, f"{rows:,} row{'s' * (rows > 1)} restored from the ledger.")
    else:
        messages.warning(request, "No row that the ledger names needed restoring.")
    if not is_running(caller.project):
        verify_soon(caller)
    return redirect("ledger", caller.project.slug)


@require_GET
@project_page(Right.EXPORT)
def download_checkpoint(request: HttpRequest, caller: Caller) -> HttpResponse:
    made = checkpoint(caller)
    headers = _saved_as(f"{made.project}-checkpoint-{made.seq}.json")
    return HttpResponse(made.line(), content_type="application/json", headers=headers)


@require_GET
@project_page(Right.EXPORT)
def download_ledger(request: HttpRequest, caller: Caller) -> StreamingHttpResponse:
    project = caller.project
    headers = _saved_as(f"{project.slug}-ledger-{project.today()}.jsonl")
    return StreamingHttpResponse(
        ledger_export(caller), content_type="application/jsonl", headers=headers
    )


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": str(content_disposition_header(True, name))}
