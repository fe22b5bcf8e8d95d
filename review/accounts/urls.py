from django.urls import include, path

from review.accounts import first_run, links

urlpatterns = [
    path("setup/<key>/", first_run.first_run, name="first_run"),
    path("accounts/welcome/<uidb64>/<token>/", links.choose_password, name="choose_password"),
    path("accounts/", include("allauth.urls")),
]
