import pytest

from memory.checkout import Repository
from memory.errors import Invalid
from memory.models.content import Place
from memory.reads.sources import corrections
from memory.syncing.corrections import Correction
from memory.syncing.writing import BOTH_SIDES, rewriting
from tests.support.acts import add, approve, correct, entry_saying, pending, retraction
from tests.support.importing import head
from tests.support.syncing import NAME, current, rules, sync, syncer, write

TABS, NPM, LINT = "Indent with tabs.", "Install with npm, always.", "Run the linter before a push."


@pytest.fixture
def bot(lead):
    return syncer(lead)


@pytest.fixture
def start(bot, checkout):
    def start(text):
        checkout.commit({"AGENTS.md": text})
        sync(bot, checkout)
        return checkout.folder / "AGENTS.md"

    return start


def assert_settles(bot, checkout):
    assert write(bot, checkout) == []
    checkout.commit()
    before = head(bot.project)
    assert (sync(bot, checkout), head(bot.project)) == ([], before)
    assert corrections(bot, NAME) == []


def test_a_merge_takes_the_first_line_and_frees_the_second(
    project, lead, member, bot, start, checkout
):
    file = start(rules(TABS, NPM, LINT))
    olds = [entry_saying(project, said) for said in (TABS, LINT)]
    approve(lead, correct(member, olds, "The formatter decides."), acknowledged=True)
    write(bot, checkout)
    assert file.read_text() == rules("The formatter decides.", NPM)
    assert_settles(bot, checkout)
    checkout.commit({"AGENTS.md": rules("The formatter decides all.", NPM)})
    assert [change.outcome for change in sync(bot, checkout)] == ["applied"]


def test_only_the_corrected_one_of_two_like_lines_changes(
    project, lead, member, bot, start, checkout
):
    file = start(rules(TABS, NPM, heading="Web") + rules(TABS, LINT, heading="Tools"))
    approve(lead, correct(member, entry_saying(project, TABS), "Use spaces."))
    write(bot, checkout)
    assert file.read_text() == rules(TABS, NPM, heading="Web") + rules(
        "Use spaces.", LINT, heading="Tools"
    )
    assert_settles(bot, checkout)


def test_a_corrected_parent_keeps_its_bullets(project, lead, member, bot, start, checkout):
    file = start(f"# Rules\n\n- {NPM}\n  - {TABS}\n- {LINT}\n")
    approve(lead, correct(member, entry_saying(project, NPM), "Install with yarn, always."))
    write(bot, checkout)
    assert file.read_text() == f"# Rules\n\n- Install with yarn, always.\n  - {TABS}\n- {LINT}\n"
    assert_settles(bot, checkout)


def test_a_new_entry_goes_under_its_heading(project, lead, bot, start, checkout):
    file = start(rules(TABS, heading="Style") + "\n" + rules(NPM, heading="Tools"))
    new = add(lead, LINT, place=Place("AGENTS.md", "style"))
    add(lead, "Tag each release.", place=Place("AGENTS.md", "Releases"))
    assert (new.context, write(bot, checkout)) == ("Style", [(4, ""), (12, "")])
    assert file.read_text() == (
        f"{rules(TABS, LINT, heading='Style')}\n{rules(NPM, heading='Tools')}"
        "\n## Releases\n\n- Tag each release.\n"
    )
    assert_settles(bot, checkout)
    checkout.commit({"AGENTS.md": file.read_text().replace(f"- {LINT}\n", "")})
    sync(bot, checkout)
    assert LINT not in current(project)
    with pytest.raises(Invalid, match=r"Choose one of AGENTS\.md"):
        add(lead, "Escape.", place=Place("../elsewhere.md"))


@pytest.mark.parametrize("here", ["replaced", "retracted"])
def test_a_line_changed_on_both_sides_is_left(here, project, lead, member, bot, start, checkout):
    file = start(rules(TABS, NPM, LINT))
    old = entry_saying(project, NPM)
    approve(
        lead, correct(member, old, "Use yarn.") if here == "replaced" else retraction(member, old)
    )
    checkout.commit({"AGENTS.md": (theirs := rules(TABS, "Install with pnpm, always.", LINT))})
    assert write(bot, checkout) == [(4, BOTH_SIDES)]
    sync(bot, checkout)
    [(_, hindrance)] = write(bot, checkout)
    assert f"proposal {pending(project)[0].number} waits" in hindrance
    assert file.read_text() == theirs


def test_only_the_sources_files_inside_the_checkout_are_written(checkout, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text(rules(TABS))
    (checkout.folder / "CLAUDE.md").symlink_to(outside)
    (checkout.folder / "GEMINI.md").symlink_to("docs/rules.md")
    checkout.commit(dict.fromkeys(["AGENTS.md", "README.md"], rules(TABS, NPM)))
    checkout.commit({"docs/rules.md": rules(TABS, LINT)})
    (checkout.folder / "AGENTS.md").unlink()
    (checkout.folder / "AGENTS.md").symlink_to(outside)
    names = ["../outside.md", str(outside), "README.md", "CLAUDE.md", "AGENTS.md", "GEMINI.md"]
    with Repository(checkout.folder) as repository:
        result = rewriting(repository, [Correction(1, n, 3, TABS, ["Spaces."], []) for n in names])
    assert list(result.files) == [checkout.folder / "docs/rules.md"]
    assert [bool(outcome.hindrance) for outcome in result.outcomes] == [True] * 5 + [False]
