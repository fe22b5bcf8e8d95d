from django.urls import path

from review.pages.audit import downloads, evidence, health, history, lineage, past, receipts

urlpatterns = [
    path("history/", history.history, name="history"),
    path("history/as-of/", past.as_of, name="as_of"),
    path("history/changes/", past.changes, name="changes"),
    path("history/reversals/", lineage.reversals, name="reversals"),
    path("history/export.csv", downloads.history_csv, name="history_csv"),
    path("history/evidence.zip", evidence.of_period, name="period_evidence"),
    path("entries/<int:number>/evidence.zip", evidence.of_decision, name="entry_evidence"),
    path("export/record.csv", downloads.record_csv, name="record_csv"),
    path("entries/<int:number>/lineage/", lineage.lineage, name="lineage"),
    path("entries/<int:number>/trace/", receipts.trace, name="trace"),
    path("receipts/", receipts.receipts, name="receipts"),
    path("receipts/<uuid:id>/", receipts.receipt, name="receipt"),
    path("health/", health.health, name="health"),
]
