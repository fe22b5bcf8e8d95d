"""Whatever is edited on either side, writing and syncing bring both to the same statements."""

import itertools
import random

import pytest

from memory.formats import context
from memory.formats.records import File
from memory.models import Entry
from memory.models.content import Place
from tests.support.acts import add, approve, assert_verifies, correct, pending, retraction
from tests.support.importing import head
from tests.support.syncing import current, sync, syncer, write

OPENINGS = {
    "AGENTS.md": "",
    "web/CLAUDE.md": "\ufeff",
    "GEMINI.md": "<!-- keep me -->\n\n",
    ".cursorrules": "",
    ".windsurfrules": "",
    ".clinerules/style.md": "",
    ".cursor/rules/web.mdc": "---\nglobs: *.ts\n---\n\n",
    ".claude/rules/api.md": "---\npaths: ['api/**']\n---\n\n",
    ".github/copilot-instructions.md": "",
    ".github/instructions/go.instructions.md": "---\napplyTo: '**/*.go'\n---\n\n",
}
LAYOUTS = [
    "- {}\n- {}\n",
    "*   {}\n    And so on.\n*   {}\n",
    "{}\n\n{}\n",
    "- {}\n  - {}\n- {}\n",
    "| Rule | Why |\n| --- | --- |\n| {} | {} |\n",
    "1. {}\n2. {}\n",
    "{}\n\n```sh\nmake all\n```\n",
    "> {}\n",
]
WORDS = [
    "build",
    "cache",
    "deploy",
    "`make`",
    "naïve",
    "24",
    "**never**",
    "route",
    "schema",
    "token",
    "worker",
    "queue",
]
ROUNDS = 2


class Story:
    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), itertools.count(100)

    def sentence(self):
        words = " ".join(self.random.choices(WORDS, k=self.random.randint(4, 9)))
        return f"Keep r{next(self.numbers)} {words}."

    def reworded(self, statement):
        if self.random.random() < 0.3:
            return self.sentence()
        return statement.replace("Keep ", f"Keep v{next(self.numbers)} ", 1)

    def section(self, heading):
        blocks = (
            layout.format(*(self.sentence() for _ in range(3)))
            for layout in self.random.sample(LAYOUTS, 3)
        )
        return f"## {heading}\n\n" + "\n".join(blocks)


def said_in(file, path):
    return sorted(
        record.statement for record in context.read([File(path, file.read_bytes())]).records
    )


@pytest.mark.parametrize(("seed", "path"), list(enumerate(OPENINGS)))
def test_both_sides_converge(seed, path, project, lead, member, checkout):
    story, bot, file = Story(seed), syncer(lead), checkout.folder / path
    choose, newline = story.random, "\r\n" if seed % 2 else "\n"
    text = OPENINGS[path] + "\n".join(map(story.section, ["Style", "Tools"]))
    checkout.commit({path: (text if seed % 3 else text.rstrip()).replace("\n", newline)})
    sync(bot, checkout)
    for _ in range(ROUNDS):
        # Nested rules are corrected through their parents, in a test of their own.
        entries = Entry.objects.of(project).filter(state="current").order_by("pk")
        alone = [e for e in entries if "Keep" not in e.context and not e.premises]
        alone = [e for e in alone if not entries.filter(context__contains=e.statement).exists()]
        replaced, retracted, edited = choose.sample(alone, 3)
        approve(lead, correct(member, replaced, story.reworded(replaced.statement)))
        approve(lead, retraction(member, retracted))
        add(lead, story.sentence(), place=Place(path, choose.choice(["Style", "Tools", "New", ""])))

        mark = next(
            word for word in edited.statement.split() if word[1:].isdecimal() and word[0] == "r"
        )
        theirs = file.read_bytes().replace(mark.encode(), f"{mark} now".encode())
        checkout.commit({path: theirs + f"{newline}{newline}- {story.sentence()}".encode()})
        if choose.random() < 0.5:
            sync(bot, checkout)

        before = file.read_bytes().splitlines(keepends=True)
        assert [hindrance for _, hindrance in write(bot, checkout)] == [""] * 3
        after = file.read_bytes()
        touched = {word for old in (replaced, retracted) for word in old.statement.split()}
        for line in set(before[:-1]) - set(after.splitlines(keepends=True)):
            assert not line.strip(b"|- \r\n") or touched & set(
                line.decode().replace("Rule", "Rule:").split()
            )
        assert after.count(b"\n") == after.count(newline.encode())
        assert write(bot, checkout) == []

        sync(bot, checkout)
        checkout.commit()
        seq = head(project)
        assert (sync(bot, checkout), head(project), pending(project)) == ([], seq, [])
        assert current(project) == said_in(file, path)
    assert_verifies(project)
