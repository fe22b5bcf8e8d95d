"""The evidence pack of a decision or a period."""

from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_GET

from memory.permissions import Caller, Right, kept_since
from memory.reads.alerts import integrity
from memory.reads.exports.evidence import EvidenceReport, Scope, pack
from review.pages.audit.past import whole_period
from review.web.access import project_page
from review.web.forms import render_form

STYLES = ("css/base.css", "css/parts.css", "css/audit.css", "css/ledger.css")


@project_page(Right.EXPORT)
@require_GET
def of_decision(request: HttpRequest, caller: Caller, number: int) -> HttpResponseBase:
    return _download(request, caller, Scope(entry=number), f"entry-{number}")


@project_page(Right.EXPORT)
@require_GET
def of_period(request: HttpRequest, caller: Caller) -> HttpResponseBase:
    form = whole_period(request.GET, caller.project.today())
    if not form.is_valid():
        return render_form(request, "audit/changes.html", form)
    start, end = form.period
    return _download(request, caller, Scope(start=start, end=end), f"{start}-to-{end}")


def _download(request: HttpRequest, caller: Caller, scope: Scope, about: str) -> FileResponse:
    def papers(evidence: EvidenceReport) -> dict[str, str]:
        context = vars(evidence) | {
            "altered": evidence.withheld,
            "integrity": integrity(caller, evidence.checkpoint.seq),
            "kept_since": kept_since(),
            "styles": _styles(),
        }
        return {
            name: render_to_string(f"audit/evidence/{name}", context, request)
            for name in ("report.html", "README.txt")
        }

    name = f"{caller.project.slug}-evidence-{about}.zip"
    return FileResponse(pack(caller, scope, papers), as_attachment=True, filename=name)


def _styles() -> SafeString:
    sheets = (Path(str(finders.find(name))).read_text("utf-8") for name in STYLES)
    return mark_safe(f"<style>{''.join(sheets)}</style>")
