from django.urls import URLPattern, URLResolver, include, path

from review.pages import (
    archiving,
    destinations,
    drafts,
    projects,
    queue,
    record,
    settings,
    sources,
)
from review.pages.desk import batch, conflict, divergence, expiry, frame, motion, proposal, recheck
from review.pages.entries import ending, hints, page, writing
from review.pages.imports.views import upload

project_pages: list[URLPattern | URLResolver] = [
    path("", record.record, name="record"),
    path("start/", projects.start, name="start"),
    path("endings/", record.endings, name="endings"),
    path("draft/", drafts.draft, name="draft"),
    path("entries/new/", writing.new_entry, name="entry_new"),
    path("entries/merge/", writing.merge, name="merge"),
    path("entries/similar/", hints.similar, name="similar"),
    path("entries/pick/", hints.pick, name="pick"),
    path("entries/preview/", hints.preview, name="preview"),
    path("entries/<int:number>/", page.entry, name="entry"),
    path("entries/<int:number>/check/", page.check, name="entry_check"),
    path("entries/<int:number>/curate/", page.pin_or_tag, name="entry_curate"),
    path("entries/<int:number>/correct/", writing.correct, name="entry_correct"),
    path("entries/<int:number>/retract/", ending.retract, name="entry_retract"),
    path("entries/<int:number>/end/", ending.declare, name="entry_end"),
    path("entries/<int:number>/recheck/", recheck.recheck, name="recheck"),
    path("entries/<int:number>/divergence/", divergence.divergence, name="divergence"),
    path("entries/<int:number>/expiry/", expiry.expiry, name="expiry"),
    path("checks/<int:number>/dismiss/", page.dismiss_check, name="check_dismiss"),
    path("episodes/<int:number>/", page.episode, name="episode"),
    path("proposals/edit/", frame.edit_preview, name="edit_preview"),
    path("proposals/<int:number>/", proposal.review, name="proposal"),
    path("proposals/<int:number>/next/", proposal.neighbour, {"step": 1}, name="proposal_next"),
    path("proposals/<int:number>/back/", proposal.neighbour, {"step": -1}, name="proposal_back"),
    path("proposals/<int:number>/withdraw/", proposal.withdraw_proposal, name="proposal_withdraw"),
    path("batches/<int:number>/", batch.batch, name="batch"),
    path("conflicts/new/", conflict.report, name="conflict_new"),
    path("conflicts/<int:number>/", conflict.conflict, name="conflict"),
    path("motions/<int:number>/", motion.motion, name="motion"),
    path("sources/", sources.sources, name="sources"),
    path("sources/connect/", sources.connect, name="connect_repository"),
    path("settings/", settings.settings, name="settings"),
    path("settings/changes/", settings.changes, name="setting_changes"),
    path("settings/archive/", archiving.archive, name="project_archive"),
    path("settings/unarchive/", archiving.unarchive, name="project_unarchive"),
    path("settings/members/", settings.add_member, name="member_add"),
    path("settings/members/<int:number>/", settings.change_member, name="member_change"),
    path("settings/notifications/", include(destinations.urls)),
    path("settings/invitations/<int:pk>/", settings.invitation, name="invitation"),
    path("import/", upload, name="import"),
    path("", include("review.pages.assistants.urls")),
    path("", include("review.pages.audit.urls")),
    path("", include("review.pages.ledger.urls")),
]

urlpatterns = [
    path("", projects.home, name="home"),
    path("queue/", queue.queue_page, name="queue"),
    path("proposals/", proposal.mine, name="my_proposals"),
    path("projects/", projects.all_projects, name="projects"),
    # By id, so that a page left open cannot reach a later project at the same address.
    path("projects/<int:pk>/delete/", archiving.delete, name="project_delete"),
    path("projects/<int:pk>/ledger/", archiving.take_ledger, name="project_ledger"),
    path("projects/new/", projects.new_project, name="project_new"),
    path("projects/example/", projects.example, name="example"),
    path("p/<slug:slug>/", include(project_pages)),
]
