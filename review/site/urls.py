from django.urls import path

from review.site.health import healthz

urlpatterns = [path("healthz", healthz, name="healthz")]
