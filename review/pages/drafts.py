"""Checks a pasted draft for retired claims."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from memory.permissions import Caller
from memory.reads.reading import reading
from memory.reads.repeats import findings_in, passages
from review.web.access import project_page
from review.web.forms import Form, FreeText, posted, render_form
from review.web.submissions.middleware import only_looks


class DraftForm(Form):
    text = FreeText(
        required=True,
        rows=12,
        label="Your draft",
        placeholder="A mail, a page of the manual, release notes…",
        help_text="It is checked and forgotten. Nothing is stored.",
    )


@project_page()
def draft(request: HttpRequest, caller: Caller) -> HttpResponse:
    only_looks(request)
    form = DraftForm(posted(request))
    context: dict[str, Any] = {}
    if form.is_valid():
        text = form.cleaned_data["text"].replace("\r\n", "\n")
        with form.showing_refusals(), reading(caller) as read:
            cut = list(passages(text, findings_in(read, text)))
            marked = [passage for passage in cut if passage.findings]
            sure = sum(passage.is_sure for passage in marked)
            context = {"passages": cut, "sure": sure, "possible": len(marked) - sure}
            context |= {"has_repeats": bool(marked), "altered": read.withheld}
    return render_form(request, "project/draft.html", form, context)
