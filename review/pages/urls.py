from django.http import HttpResponse
from django.urls import include, path


def soon(request, **arguments):  # type: ignore[no-untyped-def]
    return HttpResponse(status=501)


project_pages = [
    path("", soon, name="record"),
    path("entries/<int:number>/", soon, name="entry"),
    path("proposals/<int:number>/", soon, name="proposal"),
    path("batches/<int:number>/", soon, name="batch"),
    path("episodes/<int:number>/", soon, name="episode"),
    path("history/", soon, name="history"),
    path("", include("review.pages.imports.urls")),
    path("", include("review.pages.assistants.urls")),
    path("", include("review.pages.audit.urls")),
]

urlpatterns = [
    path("queue/", soon, name="queue"),
    path("p/<slug:slug>/", include(project_pages)),
]
