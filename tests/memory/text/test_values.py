import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.gate.undeclared import suggested_rewrite
from memory.text.values import Value, removed_values


@pytest.mark.parametrize(
    ("old", "new", "values"),
    [
        ("It goes out 24 hours later.", "It goes out 2 hours later.", [("24 hours", "2 hours")]),
        ("Wait 30 seconds.", "Wait 30 minutes.", [("30 seconds", "30 minutes")]),
        ("Set `retry: 2` here.", "Set `retry: 1` here.", [("retry: 2", "retry: 1")]),
        ("We run 4 workers.", "We run 8 workers.", [("4 workers", "8 workers")]),
        ("Node 18 runs it.", "Node 20 runs it.", [("Node 18", "Node 20")]),
        (
            "See src/bill/a.py.",
            "See src/pay/a.py.",
            [("src/bill/a.py", "src/pay/a.py"), ("bill", "pay")],
        ),
        (
            "See src/kit/a.py.",
            "See lib/kit/a.py.",
            [("src/kit/a.py", "lib/kit/a.py"), ("src/kit", "lib/kit")],
        ),
        ("Run `make docs`.", "Run `make html`.", [("make docs", "make html")]),
        ("Run `make docs` to fill `docs/`.", "", [("make docs", "")]),
        ("Use the global daemon.", "Use a daemon per project.", [("global", "")]),
        ("Labels are blue.", "Labels are green.", [("blue", "green")]),
        ("Support closes at 17:00.", "", [("17:00", "")]),
        ("每月五日寄出发票。", "每月十日寄出发票。", [("五日", "十日")]),
        ("Deploy at will.", "Never deploy at will.", []),
        ("Never deploy.", "Rarely deploy.", []),
        ("1. Plan it\n2. Ship it", "1. Plan it\n2. Review it\n3. Ship it", []),
        ("Steps:\n  9) Plan it\n  10) Ship it", "Steps:\n- Plan it\n- Ship it", []),
    ],
)
def test_a_removed_value_is_given_as_other_entries_would_say_it(old, new, values):
    assert [(value.old, value.new) for value in removed_values(old, new)] == values


@pytest.mark.parametrize(
    ("value", "text", "appears"),
    [
        ("24 hours", "After 24 Hours, write again.", True),
        ("24 hours", "After 124 hours.", False),
        ("24 hours", "After 1.24 hours.", False),
        ("5-second", "It waits five seconds.", True),
        ("5-second", "A 5s debounce", True),
        ("5-second", "It waits 5 minutes.", False),
        ("Node 18", "FROM node:18", True),
        ("Node 18", "Node.js v18", True),
        ("Node 18", "Node takes 18 minutes.", False),
        ("--dry-run", "Set APP_DRY_RUN=1.", True),
        ("go", "Run `go test`.", True),
        ("go", "Go code is in main.go.", False),
        ("maxWorkers", "max_workers", True),
        ("3.11", "Python 3.11.2", False),
        ("24小时", "在24小时后", True),
        ("五日", "每月十五日", False),
        ("周五", "v2周五deploy", True),
    ],
)
def test_a_value_is_found_only_whole(value, text, appears):
    assert Value(value, "").appears_in(text) == appears


def test_a_renamed_folder_is_found_in_other_paths_and_not_in_prose():
    *_, folder = removed_values("See pkg/core/a.ts.", "See pkg/core-internal/a.ts.")
    assert folder.appears_in("Import from @acme/core.")
    assert not folder.appears_in("The core idea is in pkg/core-internal/b.ts.")
    assert (
        suggested_rewrite("The core is core/public.", [folder])
        == "The core is core-internal/public."
    )


def test_a_rewrite_does_not_rewrite_what_it_has_just_written():
    values = [Value("09:00", "09:30"), Value("09:30", "10:00"), Value("Friday", "")]
    assert suggested_rewrite("Friday, 09:00 to 09:30", values) == "Friday, 09:30 to 10:00"
    assert suggested_rewrite("Friday at noon", values) is None


def test_a_rewrite_leaves_the_numbers_of_steps_alone():
    steps = "1. Plan\n2. Set it to 2. Then ship"
    assert suggested_rewrite(steps, [Value("2", "4")]) == "1. Plan\n2. Set it to 4. Then ship"


statements = (
    st.lists(
        st.sampled_from([*"`-.,:$%<\n 1五日不", "24", "hours", "May", "one", "Mira", "ſ", "K", "İ"])
    ).map("".join)
    | st.text()
)


@given(statements, statements)
def test_whatever_is_removed_is_found_in_the_old_statement(old, new):
    for value in removed_values(old, new):
        assert value.old in old
        assert not value.appears_in("")
        assert value.spellings
