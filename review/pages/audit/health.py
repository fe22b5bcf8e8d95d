from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory.history import health as measures
from memory.permissions import Caller, Right
from memory.recall.release import reading
from review.pages.access import project_page


@project_page(Right.AUDIT)
@require_safe
def health(request: HttpRequest, caller: Caller) -> HttpResponse:
    with reading(caller) as release:
        found = measures.health(release)
    context = {
        "health": found,
        "days_back": measures.LOOKING_BACK.days,
        "days_ahead": measures.LOOKING_AHEAD.days,
        "altered": release.altered,
    }
    return render(request, "audit/health.html", context)
