import pytest

from memory.formats import statuses

CASES = {
    "current": [
        "Accepted", "✅ APPROVED", "*Accepté*", "Angenommen", "Aceptada", "Ｆｉｎａｌ",
        "Accepted, Not-Implemented", "Accepted (implementation pending)", "Amended by ADR-7",
        "Accepted (supersedes 2)", "Accepted. Superseded by: N/A", "Proposed → Accepted",
        "Accepted, replaces ADR-3 (deprecated)", "Accepted; will be superseded by the rewrite",
        "Aceito", "Accettata", "Geaccepteerd", "Current state: Accepted",
        "Accepted (not superseded)", "Accepted. ADR-3 is superseded by this decision",
    ],
    "superseded": [
        "Superceded", "Replaced by 9", "Remplacée", "Abgelöst", "Reemplazado por ADR-9",
        "Accepted, later superseded", "Accepted Superseded by 9", "Deprecated, superseded by 9",
        "Accepted (2020-01-01), superseded (2021-01-01)", "Accepted: superseded by 9",
        "Substituído", "Sostituita", "Vervangen", "Merged into 9",
        "Accepted, superseded by 20240217",
    ],
    "partly_superseded": [
        "Partly superseded", "partly_superseded", "Superseded in part by 9", "Teilweise ersetzt",
        "Accepted; the naming rule is superseded by 9",
    ],
    "retracted": ["Deprecated (no superseding ADR)", "Obsolete", "Accepted, but was reverted"],
    "expired": ["Expired", "abgelaufen"],
    "refused": ["❌ Rejected", "Withdrawn", "Not accepted", "Refusé", "Abgelehnt", "Rechazada",
                "Rejeitada", "Rifiutato", "Afgewezen"],
    "pending": [
        "{proposed}", "Draft (=> Accepted)", "Accepted?", "Accepted pending security review",
        "proposed | accepted | superseded", "Proposed / Accepted", "Partially accepted",
        "Proposed, to be accepted on 2024-05-01", "Entwurf", "Proposta", "Bozza", "Voorgesteld",
        "Final draft", "Active discussion", "Approved for review", "Current state: In discussion",
    ],
    None: ["", "April Fool!", "Not-Implemented", "Inactive", "Unapproved", "Nicht akzeptiert"],
}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "status"), [(text, status) for status, texts in CASES.items() for text in texts]
)
def test_a_status_is_read_by_what_it_says_of_its_own_record(text, status):
    assert statuses.read(text) == status
