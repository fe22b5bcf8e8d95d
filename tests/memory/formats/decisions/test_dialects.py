from datetime import date

import pytest

from memory.errors import Invalid
from memory.formats import readers
from memory.formats.choices import Choices
from memory.formats.records import File
from memory.limits import LIMITS

OLD, NEW = "0002-use-cron.md", "0009-use-a-queue.md"
LINK = f"[9. Use a queue]({NEW})"
BODY = "\n\n## Context\n\nJobs pile up.\n\n## Decision\n\nWe run jobs from cron.\n"


def read(documents, **options):
    found = [File(path, text.encode()) for path, text in documents.items()]
    return readers.read(found, **options)


def record(text, path=OLD, **options):
    """The record in `text`, read beside an accepted record 9."""
    return read({path: text, NEW: "# 9. Use a queue\n\nStatus: accepted\n"}, **options).records[0]


def headed(head, tail=""):
    return f"# 2. Use cron\n\n{head}{BODY}{tail}"


@pytest.mark.parametrize(
    "text",
    [
        headed(f"## Status\n\nSuperseded by {LINK}"),
        headed(f"## Status\n\nAccepted\n\nSuperceded by {LINK}"),
        headed(f"## Status\n\nAccepted\nSuperseded by\n{LINK}"),
        headed(f"## Status\n\n⌛️ Superseded [0009]({NEW})"),
        headed("## Status\n\n### Superseded by ADR-9"),
        headed("## Status: superseded by ADR 009"),
        headed("**Status**\n\nSuperseded by Use a queue"),
        headed("**Status** Superseded by 0009"),
        headed(f"* Status: ~~accepted~~ superseded\n  by {LINK}\n* Deciders: Mira"),
        headed(f"Status: [Superseded by ADR-9]({NEW})"),
        headed(f"Status: Superseded by [the queue][q]\n\n[q]: https://example.org/adr/{NEW}"),
        headed("Date: 2020-01-01 | Status: Replaced by #9"),
        headed(f"| | |\n|-|-|\n| **Status** | Accepted |\n| **Superseded by** | {LINK} |"),
        headed("| Date | Status | Owner |\n|-|-|-|\n| 2020-01-01 | Superseded by ADR-9 | Mira |"),
        headed("<table><tr><th>Status</th>\n<td>Superseded by ADR-9</td></tr></table>"),
        headed(f"## Status\n\n- 2021-03-01: Superseded by {LINK}\n- 2020-01-01: Accepted"),
        headed(f"> [!WARNING]\n> This decision has been superseded by {LINK}.\n\nStatus: accepted"),
        headed("Status: accepted", f"\n## Links\n\n- Superseded by {LINK}\n"),
        headed("Status: accepted", f"\n**Update 2021-03-01:** superseded by {LINK}\n"),
        headed("Status: accepted", "\n### Notes\n\nStatus: superseded by ADR-9\n"),
        headed("", "\nStatus: superseded by ADR-9\n"),
        headed(f"Statut : remplacée par l'{LINK}"),
        headed("Status: Ersetzt durch ADR-9"),
        headed("**Estado:** Sustituida por la ADR 0009"),
        "---\nstatus: 'superseded by ADR-0009'\n---\n" + headed(""),
        "---\nstatus: accepted\nsuperseded_by:\n  - 9\n---\n" + headed(""),
        '+++\nstatus = "superseded"\nsupersededBy = ["0009-use-a-queue"]\n+++\n' + headed(""),
        "status: superseded by 9\n---\n\n" + headed(""),
        headed(f"## Status\n\nAccepted, but see {LINK}, which supersedes this one."),
        headed(f"## Status\n\nSuperseded\n\nSee {LINK}"),
        headed("## Status\n\nAccepted\n\nSupersded by ADR-9"),
        headed("## Status\n\nAngenommen\n\nWurde durch ADR-9 abgelöst"),
        headed("## Statut\n\nAcceptée\n\nRendue obsolète par l'ADR n°9"),
        headed("Status: Superseded [^1]", f"\n[^1]: Superseded by {LINK}\n"),
        headed("Status: Superseded by [the queue](0007-use-a-queue.md)"),
        headed("Stato: sostituito da ADR-9"),
        headed("Status: Substituída pela ADR-9"),
        headed("Status: vervangen door ADR-9"),
        headed("Status: accepted", f"\n## Notes\n\nNote that this ADR was replaced by {LINK}.\n"),
        headed("Status: superseded", f"\n## Notes\n\nCron was later replaced by {LINK}.\n"),
    ],
)
def test_a_superseded_record_is_known_in_every_dialect(text):
    found = record(text)
    assert (found.status, found.replaced_by, found.replaces) == ("superseded", (NEW,), ())
    assert found.statement.startswith("Use cron. We run jobs from cron.")


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "Use cron\n####\n\nStatus\n******\n\n**Superseded** by :doc:`0009-use-a-queue`"),
        ("rst", "====\nUse cron\n====\n\n:Status: Superseded by `Q <0009-use-a-queue.html>`_"),
        ("rst", "Use cron\n====\n\n.. list-table::\n\n   * - Status\n     - Replaced by ADR-9"),
        ("rst", "Use cron\n====\n\n+--+--+\n| Status | Superseded by ADR-9 |\n+--+--+"),
        ("rst", "Use cron\n====\n\n:status: Accepted\n\n.. note:: Superseded by :ref:`ADR-9`"),
        ("adoc", "= Use cron\n\n== Status\n\nSuperseded by xref:0009-use-a-queue.adoc[Queue]"),
        ("adoc", "= Use cron\n\n|===\n|Status\n|Superseded by ADR-9\n|==="),
    ],
)
def test_restructuredtext_and_asciidoc_are_read_too(suffix, text):
    found = record(text, f"0002-cron.{suffix}")
    assert (found.status, found.replaced_by, found.statement) == ("superseded", (NEW,), "Use cron")


@pytest.mark.parametrize(
    "text",
    [
        headed("Status: Accepted\nSuperseded by: N/A"),
        headed("- Status: Accepted\n- Superseded by:\n- Date: 2020-01-01"),
        headed("Status: Accepted\nSuperseded by:\nDate: 2020-01-01"),
        headed("Status: Accepted\n\n**Rejected:** timers, as nobody knows them"),
        "---\ndeprecated: false\nstatus: accepted\n---\n" + headed(""),
        headed("Status: Accepted\n\n<!--\nStatus: Rejected\n-->"),
        headed("Status: Accepted\n\n```yaml\nstatus: deprecated\n```"),
        headed("Status: Accepted", "\n## Rejected Alternatives\n\n### Timers\n\nStatus: Rejected"),
        headed("Status: Accepted", "\n- Deprecated: the old script\n- Replaced by: a timer\n"),
        headed(f"## Status\n\nAccepted\n\nAmends {LINK} (deprecated)\n\nBuilds on {LINK}"),
        headed(f"## Status\n\nAccepted\n\nAmended by [9. Deprecated, superseded jobs]({NEW})"),
        headed("## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded"),
        headed(
            "## Status\n\n- 2020-01-01: Proposed\n- 2020-02-01: Accepted\n- 2021-01-01: Updated"
        ),
        headed("![](https://img.shields.io/badge/status-accepted-green)"),
        headed("Status: Accepted", "\nIf this decision is superseded by ADR-9, stop cron.\n"),
        headed("Status: Accepted", "\nThis replaces 9 servers.\n"),
        headed("## Status\n\nProposed | **Accepted** | Rejected | Superseded"),
        headed("**Status:** Proposed / **Accepted** / Deprecated"),
        headed("## Status\n\nAccepted\n\nThe old scripts are frozen and deprecated."),
        headed("Status: Accepted\n\nSuperseded by: なし"),
        headed("Status: Accepted\n\n> Written down for completeness and historical interest."),
        headed("```\nAuthor: Mira\nStatus: Active\n```"),
        headed("## 状态 (Status)\n\n:white_check_mark: Accepted"),
        "# Proposal: use cron\n\nStatus: Accepted" + BODY,
    ],
)
def test_decoys_neither_retire_nor_link_an_accepted_record(text):
    found = record(text)
    assert (found.status, found.replaced_by, found.replaces) == ("current", (), ())


@pytest.mark.parametrize(
    "head",
    [
        f"## Status\n\nAccepted (supersedes {LINK})",
        f"## Status\n\nAccepted\n\nSupersedes:\n\n- {LINK}",
        "## Status\n\nAccepted\n\nADR-9 is superseded by this decision.",
        "Status: Accepted\n\nThis ADR supersedes ADR-0009.",
        "Statut : Accepté, remplace l'ADR 9",
        "Status: Angenommen\nErsetzt: ADR-9",
        "Status: Angenommen, ersetzt ADR-9",
        f"Status: Done [^why]\n\n## Notes\n\n[^why]: Supersedes {LINK}",
        "Status: Angenommen. Löst ADR-9 ab.",
        "## Statut\n\nAnnule et remplace l'ADR 9\n\nAcceptée",
        "Status: Accepted, supersedes and extends ADR-9",
        "Status: Accepted, supersedes ADR-9 on 3 May 2021",
        f"- Status: Accepted\n- Related: supersedes {LINK}",
        "Status: Accepted\n\nThis decision will supersede ADR-9.",
        "Status: Accepted\n\nADR-9 is hereby superseded.",
    ],
)
def test_a_successor_points_the_other_way(head):
    found = record(headed(head))
    assert (found.status, found.replaces, found.replaced_by) == ("current", (NEW,), ())


@pytest.mark.parametrize(
    "claim",
    [
        "Partly supersedes ADR-2",
        "Supersedes the schedule in ADR-2",
        "Supersedes ADR-2 §3",
        "Supersedes ADR-2 on timing",
    ],
)
def test_replacing_a_part_leaves_the_rest_in_force(claim):
    documents = {OLD: headed("Status: accepted"), NEW: f"# Queue\n\nStatus: Accepted. {claim}"}
    old, new = read(documents).records
    assert (old.status, old.replaced_by, new.replaces) == ("partly_superseded", (NEW,), ())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (OLD, headed("")),
        (OLD, headed("Status: Not-Implemented")),
        (OLD, headed("```\nstatus: accepted\n```")),
        (OLD, headed("", "\n### Phase 1\n\nStatus: Done\n")),
        (OLD, "---\nstatus: proposed\n---\n" + headed("## Status\n\nAccepted")),
        (f"archive/{OLD}", headed("Status: Accepted")),
    ],
)
def test_a_doubtful_record_is_pending_and_says_why(path, text):
    found = record(text, path)
    assert found.status == "pending"
    assert found.note


def test_an_unfilled_list_of_statuses_is_pending():
    assert record(headed("## Status\n\nProposed | Accepted | Deprecated")).status == "pending"


def test_a_banner_about_a_part_leaves_the_rest_in_force():
    found = record(headed("Status: accepted\n\nParts of this ADR were superseded by ADR-9."))
    assert (found.status, found.replaced_by) == ("partly_superseded", (NEW,))


def test_a_superseded_record_that_names_no_successor_gets_the_one_that_claims_a_part():
    claim = "# Queue\n\nStatus: Accepted. Supersedes the schedule in ADR-2"
    _, new = read({OLD: headed("Status: superseded"), NEW: claim}).records
    assert new.replaces == (OLD,)


def test_a_successors_own_successor_is_not_linked():
    text = headed("Status: superseded by ADR-9 (which was replaced by ADR-12)")
    old, *_ = read({OLD: text, NEW: "# Queue", "0012-bus.md": "# Bus"}).records
    assert old.replaced_by == (NEW,)


@pytest.mark.parametrize(("name", "linked"), [("RFC 9", True), ("OPS-9", False), ("PR 9", False)])
def test_a_prefix_names_a_record_only_where_records_go_by_it(name, linked):
    text = headed(f"Status: superseded by {name}")
    old, _ = read({"rfc-002-cron.md": text, "rfc-009-queue.md": "# Queue"}).records
    assert old.replaced_by == (("rfc-009-queue.md",) if linked else ())


def test_a_folder_named_accepted_speaks_only_for_records_with_no_status():
    assert record(headed(""), f"accepted/{OLD}").status == "current"
    assert record(headed("Status: draft"), f"accepted/{OLD}").status == "pending"
    assert record(headed("Status: parked"), f"accepted/{OLD}").status == "pending"


def test_a_mark_in_the_title_or_the_folder_retires_a_record():
    marked = record("# [Deprecated] Use cron\n\nStatus: Accepted")
    assert (marked.status, marked.statement) == ("retracted", "Use cron")
    assert record(headed("Status: Proposed"), f"rejected/{OLD}").status == "refused"


def test_a_dated_log_gives_the_beginning_and_the_end():
    found = record(headed("## Status\n\n- Mar 3rd, 2022: Accepted\n- 14-02-2023: Obsolete"))
    assert (found.date, found.ended) == (date(2022, 3, 3), date(2023, 2, 14))


def test_an_ambiguous_date_is_left_out_until_an_order_is_given():
    text = headed("Status: accepted\nDate: 03/04/2024")
    assert record(text).date is None
    assert "Choose the date order" in record(text).note
    assert record(text, date_order="mdy").date == date(2024, 3, 4)


def test_a_link_to_no_record_is_a_note():
    found = record(headed("Status: superseded by ADR-77"))
    assert (found.status, found.replaced_by) == ("superseded", ())
    assert "ADR-77" in found.note


def test_records_with_one_number_stay_apart_and_a_link_does_not_guess_between_them():
    text = headed("Status: superseded by ADR-9")
    records = read({OLD: text, "0009-a.md": "# Alpha", "0009-b.md": "# Beta"}).records
    assert [found.key for found in records] == [OLD, "0009-a.md", "0009-b.md"]
    assert records[0].replaced_by == ()


def test_records_that_replace_each_other_wait():
    reading = read({OLD: "Status: superseded by ADR-9", NEW: "Status: superseded by ADR-2"})
    assert [(r.status, "cycle" in r.note) for r in reading.records] == [("pending", True)] * 2


@pytest.mark.parametrize(
    ("head", "option", "status"),
    [
        ("Status: Parked (2024-01-05)", "PARKED=rejected", "refused"),
        ("Status: Provisional", "provisional=current", "current"),
        ("Status: Accepted pending review", "accepted=current", "pending"),
        ("Status: Accepted pending review", "accepted pending review=current", "current"),
        ("Status: 🟢", "🟢=current", "current"),
        ("- Tila: Hyväksytty", "hyväksytty=current", "current"),
        ("Status: Parked", "=current", "pending"),
        ("> This decision was replaced by ADR-9.", "=current", "superseded"),
    ],
)
def test_a_user_says_what_a_status_means(head, option, status):
    assert record(headed(head), choices=Choices.parse(status=[option])).status == status


@pytest.mark.parametrize(
    "written", ["Not-Implemented", "2024-01-05: Parked, for now", "✅", "承認済み"]
)
def test_the_word_that_a_reading_offers_settles_its_record(written):
    text = headed(f"## Status\n\n{written}")
    choices = Choices.parse(status=[f"{record(text).status_word}=retracted"])
    assert record(text, choices=choices).status == "retracted"


def test_templates_and_indexes_are_skipped_but_records_about_templates_are_not():
    text = headed("Status: Approved")
    skipped = [
        "README.md",
        "0000-template.md",
        "adr-short-template.md",
        "ODH-ADR-0000-template.md",
        "templates/a.md",
    ]
    kept = ["0003-use-helm-templates.md", "0004-dns/README.md"]
    reading = read(dict.fromkeys(skipped + kept, text) | {"0000-x.md": "# {short title}\n"})
    assert [found.ref for found in reading.records] == kept
    assert [item.file for item in reading.skipped] == [*skipped, "0000-x.md"]


@pytest.mark.parametrize(
    "title", ["Use cron\n===\n", "## ADR-002: Use cron", "#2. Use cron", "# 0002 — Use cron", ""]
)
def test_the_title_is_found_however_it_is_set(title):
    assert record(title + BODY).statement == "Use cron. We run jobs from cron."


def test_a_long_decision_is_cut_at_a_sentence_and_kept_whole_as_the_episode(monkeypatch):
    monkeypatch.setattr(LIMITS, "text", 200)
    text = headed("Status: accepted", "It runs *every* [hour](x.md). " * 99)
    found = record(text)
    assert len(found.statement) <= 200
    assert found.statement.endswith("It runs every hour.")
    assert (found.episode, found.kind) == (text, "decision")


def test_a_date_that_numbers_a_title_is_left_out():
    assert record("# ADR 2021-03-04: Use cron\n\nStatus: accepted").statement == "Use cron"


def test_a_chosen_option_is_named():
    text = "# Jobs\n\n### Option 1: Cron\n\n### Option 2: Timers\n\n## Decision\n\nChosen option 2."
    assert record(text).statement == "Jobs. Chosen option 2 (Timers)."


def test_one_file_of_many_records_is_not_taken_for_rules_in_force():
    text = "".join(f"## ADR-{n}: Use cron\n\nStatus: rejected\n\n" for n in (1, 2, 3))
    with pytest.raises(Invalid, match="holds several records"):
        read({"DECISIONS.md": "# Decisions\n\n" + text})


def test_the_reason_for_a_retirement_is_the_line_that_retired_it():
    banner = "> This decision was reverted after the outage.\n\nStatus: accepted"
    assert record(headed(banner)).reason == "This decision was reverted after the outage."
    assert record(headed("Status: Obsolete, as cron is gone")).reason == "Obsolete, as cron is gone"
