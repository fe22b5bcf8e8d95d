import pytest

STATEMENT = "The welcome email goes out 24 hours after signup."
PATH, EXCERPT = "jobs/scheduler.py", "delay = timedelta(hours=24)"


def source(line):
    return f"import os\n\n\ndef plan(user):\n    {line}\n    return queue(user, delay)\n"


def after(drift, *changes, statement=STATEMENT, cites=((PATH, EXCERPT),)):
    return drift(statement, {PATH: source(EXCERPT)}, *changes, cites=cites)


@pytest.mark.parametrize(
    ("line", "name", "now"),
    [
        ("delay = timedelta(hours=2)", "24 hours", "2 hours"),
        ("delay = timedelta(hours=240)", "24 hours", "240 hours"),
        ("delay = timedelta(minutes=30)", "24 hours", "30 minutes"),
        ("delay = timedelta(\n        hours=2,\n    )", "24 hours", "2 hours"),
        (f"# {EXCERPT}\n    delay = timedelta(hours=2)", "24 hours", "2 hours"),
        ("delay = timedelta(hours=settings.DELAY)", STATEMENT, None),
        ("delay = timedelta(hours=24 * 7)", STATEMENT, None),
        ("delay = timedelta(hours=24, minutes=30)", STATEMENT, None),
        ("wait = timedelta(hours=24)", STATEMENT, None),
    ],
)
def test_a_changed_line_is_quoted_and_a_clear_value_proposed(drift, line, name, now):
    [finding] = after(drift, {PATH: source(line)}).findings
    assert (finding.outcome, finding.name, finding.now) == ("differs", name, now)
    assert finding.evidence.says == line.removeprefix(f"# {EXCERPT}").strip()


def test_only_the_number_that_the_line_is_about_is_replaced(drift):
    statement = "All 24 shops wait 24 hours."
    change = {PATH: source("delay = timedelta(hours=2)")}
    [finding] = after(drift, change, statement=statement).findings
    assert (finding.places, finding.now) == ((statement.rindex("24"),), "2 hours")


@pytest.mark.parametrize(
    "change",
    [
        {PATH: "\n" * 9 + source("delay=timedelta( hours = 24 )")},
        {PATH: source("delay = (\n        timedelta(hours=24,)\n    )").replace("\n", "\r\n")},
        {PATH: None, "jobs/planner.py": source(EXCERPT)},
        {PATH: "import os\n", "jobs/delays.py": EXCERPT},
    ],
)
def test_an_excerpt_that_moved_or_was_reformatted_is_true(drift, change):
    report = after(drift, change)
    assert (report.findings, report.unfound, len(report.true)) == ([], [], 1)


def test_an_excerpt_is_followed_to_another_file_and_changes_there(drift):
    moves = {PATH: None, "jobs/planner.py": source(EXCERPT)}
    changes = {"jobs/planner.py": source("delay = timedelta(hours=2)")}
    [finding] = after(drift, moves, changes).findings
    assert finding.cites == ("jobs/planner.py", "delay = timedelta(hours=2)")


@pytest.mark.parametrize("change", [{PATH: None}, {PATH: source("pass")}])
def test_a_source_that_is_gone(drift, change):
    [finding] = after(drift, change).findings
    assert (finding.outcome, finding.now) == ("gone", None)


def test_an_entry_that_was_stale_when_written_is_found(checkout, drift):
    checkout.commit({PATH: source(EXCERPT)})
    report = drift(STATEMENT, {PATH: source("delay = timedelta(hours=2)")}, cites=[(PATH, EXCERPT)])
    assert [finding.now for finding in report.findings] == ["2 hours"]


def test_only_files_of_the_repository_can_be_not_found(drift):
    invented = [(f"{PATH}:5", "delay = 86400"), ("jobs/mailer.py", EXCERPT), ("jobs/plan.md", "")]
    others = [
        ("https://example.org/a.html", "x"),
        ("OPS-142", "x"),
        ("Call with Mira", ""),
        ("../a.py", "x"),
    ]
    report = after(drift, cites=invented + others)
    assert ([each.cited for each in report.unfound], report.findings, report.true) == (
        invented,
        [],
        [],
    )


def test_an_ellipsis_stands_for_what_is_left_out(drift):
    cites = [(PATH, "def plan(user): ... return queue"), (PATH, "x ... " * 40 + "never")]
    report = drift(STATEMENT, {PATH: source(EXCERPT) + "x\n" * 200}, cites=cites)
    assert [each.cited for each in report.unfound] == cites[1:]
