from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.permissions import Caller
from memory.reads.history.lineage import count_changes, count_reversals, lineages, steps
from memory.reads.paging import Portion
from memory.reads.reading import reading
from review.pages.audit.timeline import draw
from review.web.access import project_page
from review.web.forms import number_in
from review.web.paging import Pager

STEPS_A_PAGE = 10


@project_page()
@require_safe
def lineage(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    """A long lineage opens at the page that holds this entry."""
    with reading(caller) as read:
        entry = read.get(number)
        [members] = lineages(caller.project, [number])
        place = [member.number for member in members].index(number)
        start = min(number_in(request.GET, "offset", _page_of(place)), len(members) - 1)
        page = Portion(start, STEPS_A_PAGE).of_counted(members)
        shown = steps(read, page)
    context = {
        "entry": entry,
        "steps": shown,
        "timeline": draw([step.entry for step in shown]),
        "members": members,
        "last_page": _page_of(len(members) - 1),
        "changes": count_changes(members),
        "reversals": count_reversals(members),
        "altered": read.withheld,
    }
    return render(request, "audit/lineage.html", context | Pager(request, "offset").showing(page))


def _page_of(place: int) -> int:
    return place - place % STEPS_A_PAGE
