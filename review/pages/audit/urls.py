from django.urls import path

from review.pages.audit import history

urlpatterns = [
    path("history/", history.history, name="history"),
]
