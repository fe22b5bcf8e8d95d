import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.errors import Invalid
from memory.formats import context
from memory.formats.records import File
from memory.limits import LIMITS


def read(text, name="AGENTS.md"):
    return context.read([File(name, text.encode())])


def rules(text, name="AGENTS.md"):
    return [(record.context, record.statement) for record in read(text, name).records]


def test_each_bullet_is_a_rule_under_its_headings_and_known_by_its_line():
    reading = read("# AGENTS.md\n## Server\n- Run `make`\n### Docs\n* Run `make`\n")
    assert [(r.ref, r.context, r.statement, r.kind) for r in reading.records] == [
        ("3", "Server", "Run `make`", "rule"),
        ("5", "Server › Docs", "Run `make`", "rule"),
    ]


def test_wrapping_makes_no_difference():
    assert rules("- Use tabs,\n  not spaces.\n- 会议在\n  星期二") == [
        ("", "Use tabs, not spaces."),
        ("", "会议在星期二"),
    ]


def test_a_nested_bullet_has_its_parent_as_context():
    assert rules("- Use pnpm\n  - Version 9\n- **Tests:**\n  - Be quick") == [
        ("", "Use pnpm"),
        ("Use pnpm", "Version 9"),
        ("Tests", "Be quick"),
    ]


def test_a_bold_line_is_a_heading_unless_it_is_a_rule():
    assert rules(
        "# Web\n**Style:**\n- Tabs\n\n**Git**:\n\nRebase.\n\n**Never push.**\n\n- Ask"
    ) == [
        ("Web › Style", "Tabs"),
        ("Web › Git", "Rebase."),
        ("Web › Git", "**Never push.**"),
        ("Web › Git", "Ask"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Main is shared. Never do these:\n- Force-push",
        "Avoid:\n- Merges into the main branch on a Friday.",
        "**Do not:**\n- Skip the tests",
        "Every handler must:\n- check the token\n- log the call",
        "Databases:\n- Postgres\n- SQLite",
    ],
)
def test_a_list_that_completes_its_lead_in_is_one_statement(text):
    assert rules(f"# Git\n{text}") == [("Git", text)]


def test_rules_that_stand_alone_have_their_lead_in_as_context():
    assert rules("When you write a migration, do the following:\n- Name it.\n- Test it.") == [
        ("When you write a migration, do the following", "Name it."),
        ("When you write a migration, do the following", "Test it."),
    ]


def test_banners_and_lead_ins_to_nothing_are_reported():
    reading = read("=== php ===\n\nFollow these rules:\n\n## Style\n- Never push to main:")
    assert [record.statement for record in reading.records] == ["Never push to main."]
    assert [skip.why for skip in reading.skipped] == ["a banner", "a lead-in to nothing"]


def test_a_numbered_procedure_is_one_rule():
    assert rules("To release:\n\n1. Tag\n1. Push\n   - with care") == [
        ("", "To release:\n1. Tag\n2. Push\n   - with care")
    ]


def test_a_procedure_too_long_for_one_statement_becomes_one_rule_a_step():
    steps = [f"Step {number} " + "x" * 900 for number in range(6)]
    assert [text for _, text in rules("\n".join(f"1. {step}" for step in steps))] == steps


def test_code_stays_with_the_text_that_it_belongs_to():
    text = "# A\nBuild:\n\n```sh\n# no title\nmake\n```\n- Test:\n```\ntox\n```\n# B\n~~~\nls\n~~~"
    assert rules(text) == [
        ("A", "Build:\n```sh\n# no title\nmake\n```"),
        ("A", "Test:\n```\ntox\n```"),
        ("B", "~~~\nls\n~~~"),
    ]


def test_a_table_row_names_its_columns_and_loses_no_cell():
    assert rules("| Task | Run |\n|-|-|\n| Lint   | `ruff` |\n| Count | `ls | wc` |") == [
        ("", "Task: Lint; Run: `ruff`"),
        ("", "Count | `ls | wc`"),
    ]


def test_comments_are_reported_and_not_imported():
    reading = read("<!--\n- Old rule\n\n- Older\n-->\n- Keep `<!-- a -->` <!-- why -->")
    assert [record.statement for record in reading.records] == ["Keep `<!-- a -->`"]
    assert [(s.file, s.why) for s in reading.skipped] == [("AGENTS.md:1", "a comment")]


def test_rules_inside_tags_are_kept():
    assert rules("<never>\n- Push\n</never>\n<details>\n- Rebase\n</details>") == [
        ("never", "Push"),
        ("", "Rebase"),
    ]


def test_a_heading_with_nothing_under_it_may_be_a_rule():
    assert rules("# Always use strict mode\n# Style\n- Tabs") == [
        ("", "Always use strict mode"),
        ("Style", "Tabs"),
    ]


def test_plain_indented_cursorrules_are_read():
    text = "    Be brief.\n    Use types.\n\n    Key Principles\n    • No classes\n"
    assert rules(text, ".cursorrules") == [
        ("", "Be brief."),
        ("", "Use types."),
        ("Key Principles", "No classes"),
    ]


@pytest.mark.parametrize(
    ("front_matter", "scope"),
    [
        ("description: Types: all\nglobs: **/*.ts,*.{js,jsx}", "**/*.ts, *.{js,jsx}"),
        ('globs: ["a/*.py", "b/*.py"]', "a/*.py, b/*.py"),
        ("paths:\n  - 'a/**'\n  - b/**", "a/**, b/**"),
        ("globs:\nalwaysApply: false", ""),
        ("globs: *.ts\nalwaysApply: true", ""),
    ],
)
def test_globs_come_first_in_the_context(front_matter, scope):
    (record,) = read(f"---\n{front_matter}\n---\n- No any", "types.mdc").records
    assert (record.context, record.line) == (scope, front_matter.count("\n") + 4)


def test_text_past_the_limit_is_kept_as_an_episode():
    text = "word " * LIMITS.text + "end"
    (record,) = read(text).records
    assert len(record.statement) <= LIMITS.text
    assert record.episode == text


def test_nesting_that_the_parser_would_drop_is_refused():
    with pytest.raises(Invalid, match="line 1"):
        read(">" * 200 + " Deep rule")


MARKDOWN = st.lists(
    st.sampled_from(
        [
            *"\n\n\n\t#>|:`",
            "- ",
            "1. ",
            "  ",
            "    ",
            "```",
            "---",
            "**",
            "<!--",
            "-->",
            "<a>",
            "|-|",
        ]
    )
    | st.text(max_size=5),
    max_size=40,
).map("".join)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(MARKDOWN)
def test_any_text_is_read_or_refused(text):
    try:
        records = read(text).records
    except Invalid:
        return
    assert len({record.ref for record in records}) == len(records)
    assert all(record.statement.strip() for record in records)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["", "- ", "  - ", "    - ", "1. ", "> ", "## ", "    ", "```\n", "| "]
            ),
            st.sampled_from(["", ":", ".", "\n", "\n---", " | b |\n|-|-|"]),
        ),
        min_size=1,
        max_size=10,
    )
)
def test_no_line_is_lost(shapes):
    lines = [f"{start}keep rule number{n}x{end}" for n, (start, end) in enumerate(shapes)]
    kept = str(rules("\n".join(lines)))
    assert [n for n in range(len(shapes)) if f"number{n}x" not in kept] == []


def test_spaces_that_do_not_break_are_spaces():
    assert rules("#\u00a0Style\n-\u00a0Use\u00a0tabs") == [("Style", "Use tabs")]
