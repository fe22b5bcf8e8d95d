from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from review.installation import outages, schema

# Reading the migrations is slow, and once applied they stay applied.
_migrated = False


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    global _migrated
    if outages.is_disk_full():
        return _answer(outages.DISK_FULL.cause, 503)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        _migrated = _migrated or schema.is_current()
    except Error:
        return _answer("The database does not answer.", 503)
    return _answer("ok", 200) if _migrated else _answer("Migrations are not applied.", 503)


def _answer(text: str, status: int) -> HttpResponse:
    return HttpResponse(f"{text}\n", status=status, content_type="text/plain")
