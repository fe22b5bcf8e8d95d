from django.urls import include, path

from review.site.health import healthz

urlpatterns = [
    path("api/v1/", include("review.api.urls")),
    path("healthz", healthz, name="healthz"),
    path("", include("review.pages.urls")),
    path("", include("review.accounts.urls")),
]
