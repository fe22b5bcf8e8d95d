from django.urls import path

from review.pages.assistants import views

urlpatterns = [
    path("assistants/", views.assistants, name="assistants"),
    path("assistants/connect/", views.connect, name="connect"),
    path("assistants/<int:number>/tokens/", views.new_token, name="new_token"),
    path("assistants/<int:number>/may-end/", views.may_end, name="may_end"),
    path("assistants/<int:number>/reviewed-in-git/", views.reviewed_in_git, name="reviewed_in_git"),
    path("assistants/<int:number>/revoke/", views.revoke, name="revoke_assistant"),
    path("assistants/tokens/<int:number>/revoke/", views.revoke_one_token, name="revoke_token"),
    path("export/AGENTS.md", views.export_agents_md, name="export_agents_md"),
]
