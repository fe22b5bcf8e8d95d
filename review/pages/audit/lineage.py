from django.http import HttpRequest

from memory.reads.history.lineage import count_changes, count_reversals, lineages, steps
from memory.reads.history.reversals import reversed_decisions
from memory.reads.history.runs import runs
from memory.reads.paging import Portion
from memory.reads.reading import Read
from review.pages.audit.filters import PeriodForm
from review.pages.audit.timeline import draw
from review.web.access import Context, read_page
from review.web.forms import number_in
from review.web.paging import Pager

STEPS_A_PAGE = 10


@read_page("audit/lineage.html")
def lineage(request: HttpRequest, read: Read, number: int) -> Context:
    """A long lineage opens at the page that holds this entry."""
    entry = read.get(number)
    [members] = lineages(read.project, [number])
    place = [member.number for member in members].index(number)
    start = min(number_in(request.GET, "offset", _page_of(place)), len(members) - 1)
    page = Portion(start, STEPS_A_PAGE).of_counted(members)
    shown = steps(read, page)
    return Pager(request, "offset").showing(page) | {
        "entry": entry,
        "run": runs(read, [entry])[number],
        "steps": shown,
        "timeline": draw([step.entry for step in shown]),
        "members": members,
        "last_page": _page_of(len(members) - 1),
        "changes": count_changes(members),
        "reversals": count_reversals(members),
    }


@read_page("audit/reversals.html")
def reversals(request: HttpRequest, read: Read) -> Context:
    form, pager = PeriodForm(request.GET), Pager(request, "offset", 20)
    if not form.is_valid():
        return {"form": form}
    found = reversed_decisions(read, *form.period, portion=pager.portion)
    return pager.showing(found, form=form, lineages=found)


def _page_of(place: int) -> int:
    return place - place % STEPS_A_PAGE
