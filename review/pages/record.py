"""What the project says now."""

from django import forms
from django.http import HttpRequest, QueryDict

from memory.limits import LIMITS
from memory.models import EndsKind, Kind
from memory.models.marks import MarkKind
from memory.permissions import Right
from memory.reads import browse
from memory.reads.browse import PINNED, WRITTEN_HERE, Record, RecordFilters
from memory.reads.conditions import conditions
from memory.reads.contents import NO_SOURCE
from memory.reads.reading import Read
from review.pages.audit.filters import OneOf
from review.web.access import Context, read_page
from review.web.forms import Form, FreeText, numbers_in
from review.web.paging import Pager

NEWEST = "newest"
OUTLINED, LISTED = 100, 30


class RecordFilterForm(Form):
    q = FreeText(label="Search", placeholder="A question, some words, or #12")
    path = FreeText(label="Path", placeholder="Any")
    tag = FreeText(label="Tag", placeholder="Any")
    kind = OneOf("Kind", Kind.choices)
    mark = OneOf("Mark", [(PINNED, "Pinned"), *((m.value, m.label.capitalize()) for m in MarkKind)])
    order = forms.ChoiceField(required=False, choices=[("", "Outline"), (NEWEST, "Newest")])
    q.widget.attrs["data-key"] = "/"
    tag.widget.attrs["list"] = "tags"

    def __init__(self, data: QueryDict, sources: list[str]) -> None:
        super().__init__(data)
        choices = [*((name, name) for name in sources), (WRITTEN_HERE, NO_SOURCE)]
        self.fields["source"] = OneOf("Source", choices)
        self.order_fields(["q", "source"])


class ConditionsForm(Form):
    q = FreeText(label="Search", placeholder="A ticket, or words of the trigger")
    kind = OneOf("Kind", [(EndsKind.WORK, "Work"), (EndsKind.TRIGGER, "Trigger")])


@read_page("project/record.html")
def record(request: HttpRequest, read: Read) -> Context:
    form = RecordFilterForm(request.GET, browse.source_names(read.project))
    ticked = numbers_in(request.GET, "entries")[: LIMITS.links]
    context: Context = {"form": form, "tags": browse.tags_in_use(read.project), "ticked": ticked}
    if form.is_valid():
        with form.showing_refusals():
            context |= _found(request, read, **form.cleaned_data)
    listed = {entry.number for entry in context.get("page", ())}
    elsewhere = read.load(number for number in ticked if number not in listed).values()
    return context | {"ticked_elsewhere": [entry for entry in elsewhere if entry.is_current]}


@read_page("project/endings.html", Right.WRITE)
def endings(request: HttpRequest, read: Read) -> Context:
    form, pager = ConditionsForm(request.GET), Pager(request, "offset")
    if form.is_valid():
        with form.showing_refusals():
            page = conditions(read, portion=pager.portion, **form.cleaned_data)
            return pager.showing(page, form=form)
    return {"form": form}


def _found(request: HttpRequest, read: Read, order: str, **given: str) -> Context:
    filters = RecordFilters(**given)
    entries, pager = Record(read, filters), Pager(request, "start", LISTED)
    if filters.q.strip():
        shown = entries.searched(pager.portion)
    elif order == NEWEST or pager.portion.start:
        shown = entries.newest(pager.portion)
    else:
        pager = Pager(request, "offset", OUTLINED)
        shown = entries.outlined(pager.portion)
    is_everything = filters == RecordFilters() and not pager.portion.start
    contents = [(heading, pager.address_of(heading.offset)) for heading in shown.contents]
    return pager.showing(shown.entries, shown=shown, contents=contents, is_everything=is_everything)
