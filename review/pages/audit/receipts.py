"""Who was served what, and why."""

import json
import uuid
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.models import ReceiptKind
from memory.models.numbered import MAX_NUMBER
from memory.permissions import Caller, kept_since
from memory.reads.history.archived import names
from memory.reads.history.receipts import ReceiptFilters, explain, search_receipts
from memory.reads.reading import reading
from review.pages.audit.filters import OneOf, PeriodForm
from review.web.access import project_page
from review.web.forms import Text, render_form
from review.web.paging import Pager


class ReceiptsForm(PeriodForm):
    reader = Text(label="Reader", placeholder="Anyone")
    entry = forms.IntegerField(
        label="Served entry", required=False, min_value=1, max_value=MAX_NUMBER
    )
    kind = OneOf("Kind of read", ReceiptKind.choices)
    reader.widget.attrs["list"] = "names"

    @property
    def filters(self) -> ReceiptFilters:
        given = self.cleaned_data
        return ReceiptFilters(given["reader"], given["entry"], given["kind"], *self.period)


@project_page()
@require_safe
def receipts(request: HttpRequest, caller: Caller) -> HttpResponse:
    form, pager = ReceiptsForm(request.GET), Pager(request, "offset")
    context: dict[str, Any] = {"names": names(caller.project), "kept_since": kept_since()}
    if form.is_valid():
        with form.showing_refusals():
            page = pager.portion.of(search_receipts(caller, form.filters))
            context |= {"receipts": page} | pager.showing(page)
    return render_form(request, "audit/receipts.html", form, context)


@project_page()
@require_safe
def receipt(request: HttpRequest, caller: Caller, id: uuid.UUID) -> HttpResponse:
    pager = Pager(request, "offset", 100)
    with reading(caller) as read:
        found = explain(read, id, pager.portion)
    asked = json.dumps(found.receipt.asked, ensure_ascii=False) if found.receipt.asked else ""
    context = {**found._asdict(), "asked": asked, "altered": read.withheld}
    return render(request, "audit/receipt.html", context | pager.showing(found.served))
