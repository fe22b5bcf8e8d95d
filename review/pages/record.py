"""What the project says now."""

from django import forms
from django.http import HttpRequest, HttpResponse

from memory.models import Kind
from memory.models.marks import MarkKind
from memory.permissions import Caller
from memory.reads.browse import PINNED, RecordFilters, browse
from review.pages.audit.filters import OneOf
from review.web.access import project_page
from review.web.forms import Form, FreeText, render_form
from review.web.paging import Pager


class RecordFilterForm(Form):
    q = FreeText(label="Search", placeholder="Ask a question, or type some words")
    kind = OneOf("Kind", Kind.choices)
    mark = OneOf("Mark", [(PINNED, "Pinned"), *((m.value, m.label.capitalize()) for m in MarkKind)])
    tag = FreeText(widget=forms.HiddenInput)


@project_page()
def record(request: HttpRequest, caller: Caller) -> HttpResponse:
    form = RecordFilterForm(request.GET)
    form.fields["q"].widget.attrs["data-key"] = "/"
    context = {}
    if form.is_valid():
        with form.showing_refusals():
            filters, pager = RecordFilters(**form.cleaned_data), Pager(request, "start", 30)
            shown = browse(caller, filters, pager.portion)
            is_everything = filters == RecordFilters() and not pager.portion.start
            context = pager.showing(shown.entries, shown=shown, is_everything=is_everything)
    return render_form(request, "project/record.html", form, context)
