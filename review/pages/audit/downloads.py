"""The record and its history, as files for a spreadsheet."""

from collections.abc import Iterator
from itertools import islice

from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_GET

from memory.formats.spreadsheets import BYTE_ORDER_MARK
from memory.permissions import Caller, Right
from memory.reads.exports import spreadsheets
from review.pages.audit.history import HistoryForm
from review.web.access import project_page
from review.web.attachments import saved_as
from review.web.forms import render_form

LINES_AT_ONCE = 500


@project_page(Right.EXPORT)
@require_GET
def record_csv(request: HttpRequest, caller: Caller) -> HttpResponseBase:
    return _download(caller, "record", spreadsheets.record_csv(caller))


@project_page(Right.EXPORT)
@require_GET
def history_csv(request: HttpRequest, caller: Caller) -> HttpResponseBase:
    form = HistoryForm(request.GET)
    if form.is_valid():
        with form.showing_refusals():
            return _download(caller, "history", spreadsheets.history_csv(caller, form.filters))
    return render_form(request, "audit/history.html", form)


def _download(caller: Caller, what: str, lines: Iterator[str]) -> StreamingHttpResponse:
    def chunks() -> Iterator[str]:
        yield BYTE_ORDER_MARK
        while chunk := "".join(islice(lines, LINES_AT_ONCE)):
            yield chunk

    headers = saved_as(f"{caller.project.slug}-{what}.csv")
    return StreamingHttpResponse(chunks(), content_type="text/csv; charset=utf-8", headers=headers)
