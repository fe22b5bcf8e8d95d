from django.urls import path

from review.pages.imports import views

urlpatterns = [path("import/", views.upload, name="import")]
