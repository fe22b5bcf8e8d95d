"""Uploading a source: choose it, see what would happen, and only then import it."""

from contextlib import suppress
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from memory.actions.import_source import can_adopt, import_source
from memory.actions.importing.report import Report
from memory.errors import Stale
from memory.formats.readers import UNWANTED
from memory.formats.tables.columns import Unplaced
from memory.permissions import Caller, Right
from memory.reads.reading import reading
from memory.reads.sources import latest_batches
from review.pages.imports import menus
from review.pages.imports.forms import ImportForm
from review.web.access import project_page
from review.web.forms import posted, render_form
from review.web.submissions.middleware import only_looks

ROWS_SHOWN = 200
SOURCES_SHOWN = 50

# What was left out comes first, as it is the easiest to miss.
HEADINGS = {
    "skipped": "Skipped",
    "pending": "For review",
    "current": "Current",
    "superseded": "Superseded",
    "retracted": "Retracted",
    "expired": "Expired",
    "refused": "Refused",
    "out_of_date": "Out of date in the source",
    "unchanged": "Unchanged",
}


@project_page(Right.WRITE)
def upload(request: HttpRequest, caller: Caller) -> HttpResponse:
    given = posted(request)
    if given and given.get("rename"):
        given = given.copy()
        given["name"] = request.POST.get("rename", "")
    form = ImportForm(given, request.FILES or None, can_adopt=can_adopt(caller))
    context: dict[str, Any] = {}
    if form.is_valid():
        report = None
        with form.showing_refusals():
            bring = partial(import_source, caller, form.read(), **form.options)
            if "confirm" in request.POST and form.cleaned_data["previewed"] == form.digest:
                with suppress(Stale):
                    report = bring(withdraws_up_to=form.cleaned_data["withdraws_up_to"])
                    return render(request, "imports/report.html", _shown(report))
            context = _shown(report := bring(dry_run=True))
        layout = form.refusal.layout if isinstance(form.refusal, Unplaced) else None
        context["sections"] = menus.sections(form, report, report.layout if report else layout)
        context["has_changed"] = "confirm" in request.POST
    only_looks(request)
    context["undrawn"] = menus.undrawn(form, context.get("sections", []))
    with reading(caller) as read:
        context |= {"sources": latest_batches(read, SOURCES_SHOWN), "altered": read.withheld}
    context["kept"] = form.packed()
    return render_form(request, "imports/upload.html", form, context)


def _shown(report: Report) -> dict[str, Any]:
    return {"report": report, "groups": _groups(report)}


def _groups(report: Report) -> list[dict[str, Any]]:
    groups = []
    for outcome in HEADINGS:
        if rows := [row for row in report.rows if row.outcome == outcome]:
            rows.sort(key=lambda row: row.note == UNWANTED)
            groups.append(
                {
                    "outcome": outcome,
                    "heading": HEADINGS[outcome],
                    "count": len(rows),
                    "rows": rows[:ROWS_SHOWN],
                    "left_out": max(len(rows) - ROWS_SHOWN, 0),
                    "is_open": outcome != "unchanged" and rows[0].note != UNWANTED,
                }
            )
    return groups
