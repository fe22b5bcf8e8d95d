from django.urls import path

from review.pages.ledger import erasure, events, integrity, keys

urlpatterns = [
    path("ledger/", events.ledger, name="ledger"),
    path("ledger/<int:number>/", events.event, name="event"),
    path("ledger/verify/", integrity.verify_now, name="ledger_verify"),
    path("ledger/repair/", integrity.repair_rows, name="ledger_repair"),
    path("ledger/comparisons/<int:id>/", integrity.explain, name="ledger_explain"),
    path("ledger/checkpoint/", integrity.download_checkpoint, name="ledger_checkpoint"),
    path("ledger/export/", integrity.download_ledger, name="ledger_export"),
    path("ledger/keys/", keys.keys, name="keys"),
    path("ledger/keys/<int:number>/rotate/", keys.rotate, name="key_rotate"),
    path("ledger/keys/<int:number>/revoke/", keys.revoke, name="key_revoke"),
    path("entries/<int:number>/erase/", erasure.page, {"noun": "entry"}, name="entry_erase"),
    path(
        "proposals/<int:number>/erase/", erasure.page, {"noun": "proposal"}, name="proposal_erase"
    ),
    path("checks/<int:number>/erase/", erasure.page, {"noun": "check"}, name="check_erase"),
    path("episodes/<int:number>/erase/", erasure.page, {"noun": "episode"}, name="episode_erase"),
    path("comments/<int:number>/erase/", erasure.page, {"noun": "comment"}, name="comment_erase"),
]
