from django.urls import include, path, re_path

from review.api.urls import no_such_route
from review.site.health import healthz

urlpatterns = [
    path("api/v1/", include("review.api.urls")),
    re_path(r"^api(?:/|$)", no_such_route),
    path("healthz", healthz, name="healthz"),
    path("", include("review.pages.urls")),
    path("", include("review.pages.accounts.urls")),
    path("", include("review.pages.oauth.urls")),
]
