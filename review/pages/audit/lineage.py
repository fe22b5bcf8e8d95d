from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.permissions import Caller
from memory.reads.history.lineage import count_changes, count_reversals, lineages, steps
from memory.reads.reading import reading
from review.pages.audit.paging import Pager
from review.pages.audit.timeline import draw
from review.web.access import project_page
from review.web.forms import number_in

STEPS_A_PAGE = 10


@project_page()
@require_safe
def lineage(request: HttpRequest, caller: Caller, number: int) -> HttpResponse:
    """A long lineage opens at the page that holds this entry."""
    with reading(caller) as read:
        entry = read.get(number)
        [members] = lineages(caller.project, [number])
        place = [member.number for member in members].index(number)
        offset = number_in(request.GET, "offset", _page_of(place))
        pager = Pager(min(offset, len(members) - 1), STEPS_A_PAGE)
        pager.has_next = pager.next < len(members)
        shown = steps(read, members[pager.offset : pager.next])
    context = {
        "entry": entry,
        "steps": shown,
        "timeline": draw([step.entry for step in shown]),
        "members": members,
        "last_shown": min(pager.next, len(members)),
        "last_page": _page_of(len(members) - 1),
        "changes": count_changes(members),
        "reversals": count_reversals(members),
        "pager": pager,
        "altered": read.altered,
    }
    return render(request, "audit/lineage.html", context)


def _page_of(place: int) -> int:
    return place - place % STEPS_A_PAGE
