"""Who was served what, and why."""

import json
import uuid

from django import forms
from django.http import HttpRequest

from memory.models import ReceiptKind
from memory.models.numbered import MAX_NUMBER
from memory.permissions import kept_since
from memory.reads.history import trace as tracing
from memory.reads.history.archived import names
from memory.reads.history.receipts import ReceiptFilters, explain, marks_on, search_receipts
from memory.reads.reading import Read
from review.pages.audit.filters import OneOf, PeriodForm
from review.web.access import Context, read_page
from review.web.forms import FreeText
from review.web.paging import Pager


class ReceiptsForm(PeriodForm):
    reader = FreeText(label="Reader", placeholder="Anyone")
    entry = forms.IntegerField(
        label="Served entry", required=False, min_value=1, max_value=MAX_NUMBER
    )
    kind = OneOf("Kind of read", ReceiptKind.choices)
    reader.widget.attrs["list"] = "names"

    @property
    def filters(self) -> ReceiptFilters:
        given = self.cleaned_data
        return ReceiptFilters(given["reader"], given["entry"], given["kind"], *self.period)


@read_page("audit/receipts.html")
def receipts(request: HttpRequest, read: Read) -> Context:
    form, pager = ReceiptsForm(request.GET), Pager(request, "offset")
    context = {"form": form, "names": names(read.project), "kept_since": kept_since()}
    if form.is_valid():
        with form.showing_refusals():
            page = pager.portion.of(search_receipts(read.caller, form.filters))
            return context | pager.showing(page, receipts=page)
    return context


@read_page("audit/receipt.html")
def receipt(request: HttpRequest, read: Read, id: uuid.UUID) -> Context:
    pager = Pager(request, "offset", 100)
    found = explain(read, id, pager.portion)
    asked = json.dumps(found.receipt.asked, ensure_ascii=False) if found.receipt.asked else ""
    return pager.showing(found.served, asked=asked, **found._asdict())


@read_page("audit/trace.html")
def trace(request: HttpRequest, read: Read, number: int) -> Context:
    found, pager = tracing.trace(read, number), Pager(request, "offset")
    context = {"trace": found, "entry": found.entry, "run": found.run, "kept_since": kept_since()}
    if not found.window:
        return context
    page = pager.portion.of(tracing.reads_in(read, found.run, found.window))
    reads = [(each, marks_on(each, *found.run.numbers)) for each in page]
    return context | pager.showing(page, reads=reads)
