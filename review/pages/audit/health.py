from django.http import HttpRequest

from memory.permissions import Right
from memory.reads.history import health as measures
from memory.reads.reading import Read
from review.web.access import Context, read_page


@read_page("audit/health.html", Right.AUDIT)
def health(request: HttpRequest, read: Read) -> Context:
    back, ahead = measures.LOOKING_BACK.days, measures.LOOKING_AHEAD.days
    return {"health": measures.health(read), "days_back": back, "days_ahead": ahead}
