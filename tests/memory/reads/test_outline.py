import pytest

from memory.formats.context.places import former_folder_of
from memory.models import Entry
from memory.models.imports import ImportedLine, ImportedSource
from memory.reads.outline import outline
from memory.text.contexts import covers, scope_in
from tests.support.acts import add, approve, correct, entry_saying, pending
from tests.support.importing import bring_folder, head

FILES = {
    "AGENTS.md": "## src/\n- Keep it flat.\n\n## Tests\n- Run them.\n- Name them.\n",
    "web/AGENTS.md": "# Web\n- Use pnpm.\n\n@notes.md\n",
    "web/notes.md": "- Avoid globals.\n",
    ".github/workflows/AGENTS.md": "# CI\n- Pin actions.\n",
    ".cursor/rules/docker.mdc": "---\nglobs: Dockerfile\n---\n- Pin images.\n\n@../../img.md",
    "web/.cursor/rules/pages.mdc": "---\nglobs: *.mdx\n---\n- Title each page.\n",
    "img.md": "- Keep images small.\n",
    ".cursor/rules/release.mdc": "---\ndescription: Tags\nalwaysApply: false\n---\n- Tag it.\n",
    ".cursor/rules/tone.mdc": "---\nalwaysApply: true\n---\n- Be brief.\n",
}


def places(project):
    said = dict(Entry.objects.of(project).values_list("number", "statement"))
    return {said[each.number]: each for each in outline(project)}


def test_each_rule_has_its_files_reach(lead):
    bring_folder(lead, FILES, adopt=True)

    found = {said: (p.scope, p.headings, p.on_request) for said, p in places(lead.project).items()}

    assert found == {
        "Keep it flat.": ("", ("src/",), False),
        "Run them.": ("", ("Tests",), False),
        "Name them.": ("", ("Tests",), False),
        "Use pnpm.": ("web/", ("Web",), False),
        "Avoid globals.": ("web/", (), False),
        "Pin actions.": (".github/workflows/", ("CI",), False),
        "Pin images.": ("Dockerfile", (), False),
        "Keep images small.": ("Dockerfile", (), False),
        "Title each page.": ("web/**/*.mdx", (), False),
        "Tag it.": ("", (), True),
        "Be brief.": ("", (), False),
    }


def test_corrections_and_additions_stand_where_they_belong(lead):
    text = "## Tests\n- Run them.\n- Name them.\n\n## Style\n- Be brief.\n"
    bring_folder(lead, {"AGENTS.md": text}, adopt=True)
    old = entry_saying(lead.project, "Run them.")
    approve(lead, correct(lead, approve(lead, correct(lead, old, "Run some.")), "Run most."))
    add(lead, "Deploy on Mondays.", context="Deploys")
    add(lead, "We use Stripe.")
    add(lead, "Never on Fridays.", context="Deploys")
    add(lead, "Seed them.", context="Tests")
    bring_folder(lead, {"AGENTS.md": text.replace("- Be", "- Wrap at 100.\n- Be")})
    approve(lead, pending(lead.project)[0])
    brief = entry_saying(lead.project, "Be brief.")
    approve(lead, correct(lead, brief, "Be brief.", context="docs/ › Style"))

    found = places(lead.project)

    assert list(found) == [
        *("Run most.", "Name them.", "Seed them.", "Wrap at 100.", "Be brief."),
        *("Deploy on Mondays.", "Never on Fridays.", "We use Stripe."),
    ]
    assert (found["Run most."].file, found["Run most."].written_as) == ("AGENTS.md", old.number)
    assert (found["Seed them."].file, found["Seed them."].written_as) == ("", None)
    assert found["Be brief."].scope == "docs/"


def test_a_rule_that_lost_its_folder_in_the_first_release_has_it_and_files_nothing(
    lead, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr("memory.formats.context.places.folder_of", former_folder_of)
        earlier.setattr("memory.formats.context.places._below", lambda folder, glob: folder + glob)
        bring_folder(lead, FILES, adopt=True)
    ImportedLine.objects.update(decision=None, scope=None, on_request=False)
    ImportedSource.objects.update(choices=None)
    assert entry_saying(lead.project, "Pin actions.").context == "CI"
    before = head(lead.project)

    for _ in range(2):
        found = places(lead.project)
        assert found["Pin actions."][3:5] == (".github/workflows/", ("CI",))
        assert found["Title each page."].scope == "web/**/*.mdx"
        assert found["Keep it flat."].scope == ""
        bring_folder(lead, FILES)

    assert head(lead.project) == before
    assert found["Tag it."].on_request


@pytest.mark.parametrize(
    ("first", "inside", "outside"),
    [
        ("web/", "web/src/a.ts", "lib/web/a.ts"),
        ("my app/[id]/", "my app/[id]/page.tsx", "my app/i/page.tsx"),
        ("*.{ts,tsx}, !*.test.ts", "web/a.tsx", "web/a.test.ts"),
        ("src/**/*.py", "src/a.py", "lib/src/a.py"),
        ("package.json", "web/package.json", "web/package.json5"),
        ("src/api/, docs/api.md", "src/api/a.py", "docs/other.md"),
    ],
)
def test_a_context_may_begin_with_a_scope(first, inside, outside):
    assert scope_in(f"{first} › Style") == first
    assert covers(first, inside)
    assert not covers(first, outside)


@pytest.mark.parametrize("heading", ["CI/CD", "Node.js", "Why?", "The **main** rules", "Go, Rust"])
def test_a_heading_is_no_scope(heading):
    assert scope_in(f"{heading} › Style") == ""
