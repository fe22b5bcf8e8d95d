from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.permissions import Caller, Right
from memory.reads.history import health as measures
from memory.reads.reading import reading
from review.web.access import project_page


@project_page(Right.AUDIT)
@require_safe
def health(request: HttpRequest, caller: Caller) -> HttpResponse:
    with reading(caller) as read:
        found = measures.health(read)
    context = {
        "health": found,
        "days_back": measures.LOOKING_BACK.days,
        "days_ahead": measures.LOOKING_AHEAD.days,
        "altered": read.withheld,
    }
    return render(request, "audit/health.html", context)
