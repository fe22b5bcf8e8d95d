from memory.gate.assessment import assess
from memory.gate.undeclared import undeclared_dependents
from memory.models.content import Ending
from tests.support.acts import add, correct, retraction


def offered(project, proposal):
    return [echo.number for echo in undeclared_dependents(project, assess(project, proposal))]


def test_a_value_is_found_in_its_other_spellings(project, member):
    old = add(member, "Exports have a 5-second debounce.")
    for text in ("Wait 5s for the file.", "It takes five seconds.", "It takes 5 minutes."):
        add(member, text)
    assert offered(project, correct(member, old, "Exports have a 30-second debounce.")) == [2, 3]


def test_the_changed_part_of_a_path_is_searched_for_after_the_rarer_whole(project, member):
    old = add(member, "Routing is in `pkg/core/route.ts`.")
    for text in ("Types: `pkg/core/types.ts`", "Test `pkg/core/route.ts`.", "The core is small."):
        add(member, text)
    assert offered(project, correct(member, old, "Routing is in `pkg/base/route.ts`.")) == [3, 2]


def test_a_retraction_offers_no_entry_that_merely_shares_a_common_word(project, member):
    old = add(member, "Run `make docs` to rebuild `docs/`.")
    for text in (
        "Keep the docs short.",
        "Run `make test`.",
        "See `docs/`.",
        "CI runs `make docs`.",
    ):
        add(member, text)
    assert offered(project, retraction(member, old)) == [5]


def test_a_plain_word_counts_only_among_the_same_words(project, member):
    old = add(member, "Use the global daemon.")
    for text in ("Start it with `daemon --global`.", "Avoid global variables."):
        add(member, text)
    assert offered(project, correct(member, old, "Use the local daemon.")) == [2]


def test_a_small_bare_number_counts_only_among_the_same_words(project, member):
    old = add(member, "Flaky jobs call `attempts(2)`.")
    for text in ("Nightly jobs call `attempts(2)` too.", "Indent by 2.", "1. Plan\n2. Flaky jobs"):
        add(member, text)
    assert offered(project, correct(member, old, "Flaky jobs call `attempts(4)`.")) == [2]


def test_a_merge_shows_the_endings_and_subjects_that_it_discards(project, member):
    node = add(member, "We use Node 20.", subject="runtime")
    limit = add(member, "CI stops after 20 minutes.", subject="limit", ends=Ending("work", "OPS-1"))
    merge = correct(member, [node, limit], "We use Node, and CI stops after 20 minutes.")
    assert [detail for kind, detail in assess(project, merge).warnings if kind == "loss"] == [
        "The new statement drops: Node 20.",
        "The merge discards the ending “OPS-1” of entry 2, the subject “limit” of entry 2.",
    ]
