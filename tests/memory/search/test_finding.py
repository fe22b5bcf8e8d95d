import pytest

from memory import search
from memory.search import Shelf
from tests.memory.search.shelving import HARBOUR, ORCHARD, found, numbers, shelve

pytestmark = pytest.mark.django_db

OTHERS = [
    "The office is closed on Fridays.",
    "Invoices use EUR.",
    "Mira maintains the billing app.",
]


@pytest.mark.parametrize(
    ("query", "statement"),
    [
        ("when is the welcome email sent?", "The welcome email goes out 24 hours after signup."),
        ("会議", "定例会議は火曜日です"),
        ("会議はいつですか", "定例会議は火曜日です"),
        ("发票", "每月五日寄出发票"),
        ("票", "每月五日寄出发票"),
        ("什么时候寄发票？", "每月五日寄出发票"),
        ("redis", "キャッシュはRedisを使う"),
        ("ｻｰﾊﾞｰ", "サーバーは東京にある"),
        ("회의", "회의는 화요일입니다"),
        ("बैठक", "बैठक मंगलवार को है"),
        ("встречи", "Встреча во вторник"),
        ("uber", "Über"),
        ("ÜBER", "uber"),
        ("strasse", "Die Straße"),
        ("lodz", "Łódź hosts it"),
        ("implementation", "Spécifier l’implémentation"),
        ("retry.py", "Retries live in src/billing/retry.py"),
        ("user name", "Call getUserName"),
        ("username", "Call getUserName"),
        ("get_user_name", "Call getUserName"),
        ("getusername", "Call get_user_name"),
        ("http server", "Subclass HTTPServer"),
        ("PostgreSQL", "We run postgresql"),
        ("postgresql", "We run PostgreSQL"),
        ("sign up", "Signup takes a minute"),
        ("standup", "Stand-up is short"),
        ("9:00", "Doors open at 09:00"),
        ("10000", "At most 10,000 rows"),
        ("3.11", "Python 3.11.2"),
        ("adr 12", "See ADR-0012"),
        ("deploying", "Deploys need a review"),
        ("sent", "We send them monthly"),
        ("api", "Our APIs are versioned"),
        ("kuberentes", "It runs on Kubernetes"),
        ("welcme", "The welcome email"),
        ("deploymnets", "Deployments are automatic"),
        ("kube", "It runs on Kubernetes"),
        ("auth", "Authentication is by token"),
        ("who", "Who knows"),
        ("how do I contact IT", "Laptops are ordered through IT."),
        ("WHO guidance", "We follow the WHO."),
        ("US region", "Data of the U.S. stays in Ohio."),
        ("4f2a9c1", "The fix is in commit 4f2a9c1d77be."),
        ("4F2A9C1D77BE0123", "Reverted in 4f2a9c1."),
        ("Sicherung", "Die Datenbanksicherung läuft nachts."),
        ("خادم", "تحفظ النسخة في الخادم"),
        ("ספר", "הספר נשלח"),
        ("كليد", "کلید هر ماه عوض می‌شود"),
        ("42", "اتاق ۴۲"),
        ("#1", "Doors open early"),
        ("what does entry 1 say?", "Doors open early"),
        *(
            (query, {"statement": "Two hours", "locators": [locator]})
            for query, locator in [
                ("OPS-142", "OPS-142"),
                ("ops-142?", "Jira OPS-142, second comment"),
                ("OPS-142", "https://tracker.example/browse/OPS-142"),
                ("jobs/scheduler.py", "jobs/scheduler.py:12"),
                ("`scheduler.py`", "jobs/scheduler.py"),
                ("Makefile", "tools/Makefile"),
                ("4f2a9c1", "https://git.example/a/b/commit/4f2a9c1d77be"),
            ]
        ),
        ("4f2a9c1", {"statement": "Two hours", "commit": "4f2a9c1d77be" + "0" * 28}),
    ],
)
def test_a_query_finds_its_statement_alone_whether_current_or_retired(query, statement):
    shelve(statement, *OTHERS)
    assert found(query) == [1]
    search.retire(ORCHARD, [1])
    assert found(query) == [1]


def test_capitals_tell_a_name_from_a_filler_word_unless_everything_is_in_capitals():
    shelve("Ask IT.", "Ask for it.", "The kitchen is upstairs.")
    assert [found("IT"), found("where is it, the kitchen?")] == [[1], [3]]
    assert found("IS IT THE KITCHEN") == [3]


def test_a_number_puts_its_entry_first_and_once():
    shelve("Room 2 is quiet", "Entry 2 has a lock", "Takes 2 hours", "See acme/shop#2")
    everything = search.find(ORCHARD, "#2", limit=10)
    assert (numbers(everything)[0], sorted(numbers(everything))) == (2, [1, 2, 3, 4])
    assert (everything.total, found("#2", limit=1), found("#99")) == (4, [2], [])
    assert found("acme/shop#2")[0] == 4


def test_a_cited_file_counts_as_its_words_and_does_not_crowd_out_the_rest_of_the_query():
    cited = {"locators": ["AGENTS.md"]}
    shelve(*({"statement": statement} | cited for statement in ["Use tabs", *OTHERS]))
    assert found("AGENTS.md tabs")[0] == 1
    assert found("agents") == []


def test_an_approximate_match_names_the_words_that_were_guessed_at():
    shelve("Die Datenbanksicherung läuft auf Kubernetes.", "Eine Kopie", "Die Fotokopie")
    guessed = search.find(ORCHARD, "Sicherung auf Kuberentes, xylophone", limit=5)
    assert guessed.approximate == ("sicherung", "kuberentes")
    exact = search.find(ORCHARD, "Kopie", limit=5)
    assert (numbers(exact), exact.approximate) == ([2], ())


def test_c_plus_plus_is_not_c_sharp():
    shelve("The engine is in C++.", "The editor is in C#.", "The driver is in C.")
    assert [found("C++"), found("c#"), found("C")] == [[1], [2], [3]]


def test_a_rare_word_counts_for_more_than_a_common_one():
    shelve("Zebra crossings", *["Release notes"] * 20)
    assert found("zebra release")[0] == 1


def test_the_statement_that_opens_with_the_query_comes_before_those_that_mention_it():
    shelve("PEP 241: Metadata for Python Software Packages", "PEP 314: Follows PEP 241", "PEP 8")
    assert found("PEP 241")[:2] == [1, 2]


def test_a_time_of_day_picks_out_its_statement():
    shelve("Stand-up is at 09:00.", "Stand-up is at 09:30.", "Stand-up is at 10:00.")
    assert found("stand-up at 09:00")[0] == 1


def test_in_a_tiny_record_a_word_that_every_entry_has_still_counts():
    shelve("The welcome email is plain text", "The welcome email has a delay")
    assert found("welcome email delay") == [2, 1]


def test_neighbouring_numbers_do_not_run_together():
    shelve("Takes 1-2 days", "Due 2026-01-02")
    assert found("12") == []


def test_words_in_the_order_asked_rank_higher():
    shelve("Use the release branch for a build", "Use the build branch for a release")
    assert found("release branch") == [1, 2]


def test_context_subject_and_tags_are_searched():
    shelve(
        {"statement": "Run make", "context": "Server › Building"},
        {"statement": "Two hours", "subject": "welcome delay"},
        {"statement": "Ask Mira", "tags": ["finance"]},
    )
    assert [found("server"), found("delay"), found("finance")] == [[1], [2], [3]]


def test_sharing_only_a_stop_word_is_no_match():
    shelve(*OTHERS)
    assert search.find(ORCHARD, "where is the kitchen?", limit=10) == search.Hits([], 0)


def test_a_retired_statement_must_match_better_than_a_current_one():
    shelve("Staging deploys are nightly", "Staging has two nodes", "Deploys need a review", *OTHERS)
    assert set(found("staging deploys")) == {1, 2, 3}
    search.retire(ORCHARD, [2])
    assert set(found("staging deploys")) == {1, 3}


def test_a_word_that_the_project_uses_is_never_taken_for_a_typo():
    shelve("Stage the files", "State the reason")
    assert found("stage") == [1]


def test_the_total_counts_every_match_and_a_larger_limit_only_extends_the_order():
    shelve(*(f"Release rule {n} " + "more " * (n % 7) for n in range(300)))
    everything = search.find(ORCHARD, "release rule", limit=1000)
    assert (everything.total, len(set(numbers(everything)))) == (300, 300)
    scores = [hit.score for hit in everything.hits]
    assert scores == sorted(scores, reverse=True)
    for limit in (0, 1, 10, 50, 200):
        page = search.find(ORCHARD, "release rule", limit=limit)
        assert page == search.Hits(everything.hits[:limit], 300)


def test_the_one_entry_with_every_common_word_is_found_among_thousands():
    shelve("alpha beta gamma", *["alpha beta", "beta gamma", "gamma alpha"] * 3000)
    assert found("gamma beta alpha")[0] == 1


def test_only_the_shelves_asked_for_are_searched():
    shelve("Labels are green", "Labels are blue")
    shelve("Labels are red", shelf=Shelf.PENDING)
    search.retire(ORCHARD, [2])
    for shelf, number in (Shelf.CURRENT, 1), (Shelf.RETIRED, 2), (Shelf.PENDING, 1):
        [hit] = search.find(ORCHARD, "labels", limit=10, shelves=[shelf]).hits
        assert (hit.shelf, hit.number) == (shelf, number)


def test_neither_another_project_nor_a_pending_proposal_moves_a_score():
    shelve(*OTHERS)
    before = search.find(ORCHARD, "billing invoices lighthuose", limit=10)
    shelve(*["Billing lighthouse"] * 30, project=HARBOUR)
    shelve(*["Billing lighthouse"] * 30, shelf=Shelf.PENDING)
    assert before.total == 2
    assert search.find(ORCHARD, "billing invoices lighthuose", limit=10) == before


@pytest.mark.parametrize(
    "query", ["", " ?! ", "'; --%s", "\x00\ud800", "x" * 1000, "=shelf:1", "shel", "🙂"]
)
def test_odd_queries_find_nothing(query):
    shelve(*OTHERS)
    assert found(query) == []


def test_containing_needs_every_word_of_the_phrase():
    shelve("Sent after 24 hours", "Kept for 24 days", "Takes 2 hours", "Was 24 hours")
    search.retire(ORCHARD, [4])
    assert search.containing(ORCHARD, [["24 hours"]], limit=10) == {1}
    assert search.containing(ORCHARD, [["24 hours", "2 hours"], ["days"]], limit=10) == {1, 2, 3}
    assert search.containing(ORCHARD, [["--"]], limit=10) == set()
