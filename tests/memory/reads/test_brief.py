from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.actions.record_check import record_check
from memory.actions.report_conflict import report_conflict
from memory.models import Entry, Receipt
from memory.models.content import Source
from memory.models.imports import ImportedSource
from memory.reads.briefing.brief import brief
from memory.reads.briefing.choosing import Errand
from memory.reads.recall import Question, recall
from tests.support.acts import add, approve, correct, entry_saying, retraction
from tests.support.importing import bring_folder

FILES = {
    "AGENTS.md": (
        "# Style\n- Be brief.\n  - Above all in logs.\n- Run:\n  ```\n  # [9] make\n  ```\n"
        "# Tests\n- Seed them.\n"
    ),
    "CLAUDE.md": "# Style\n- Name things.\n",
    "web/AGENTS.md": "# Web\n- Use pnpm.\n- Export from `index.ts`.\n- Mirror `api/schema.py`.\n",
    "api/AGENTS.md": "- Return problems.\n",
    ".cursor/rules/types.mdc": "---\nglobs: *.ts\n---\n- Avoid any.\n",
    ".cursor/rules/release.mdc": "---\nalwaysApply: false\n---\n- Tag each release.\n",
}


def said(caller, *paths, **options):
    return [entry.statement for entry in brief(caller, Errand(paths, **options)).entries]


def test_a_brief_reads_as_the_files_do(lead, assistant):
    bring_folder(lead, FILES, adopt=True)
    approve(lead, correct(assistant, entry_saying(lead.project, "Seed them."), "Seed each one."))
    add(lead, "The app starts here.", sources=[Source("web/app.ts:3")])
    add(lead, "We bill in euros.")
    pnpm = entry_saying(lead.project, "Use pnpm.")
    record_check(assistant, pnpm.number, "differs", source="web/package.json", says="bun\n# Web")

    found = brief(assistant, Errand(["./web/app.ts"]))

    assert found.text == (
        "[13] The app starts here.\n"
        "# Style\n[1] Be brief.\n [2] Above all in logs.\n[3] Run:\n ```\n # [9] make\n ```\n"
        "[5] Name things.\n"
        "# Tests\n[12] Seed each one.\n"
        "# For web/\n## Web\n[7, contradicted] Use pnpm.\n"
        ' ! "Unreviewed report by scheduler-bot (check 1): web/package.json says “bun\\n# Web”"\n'
        "[8] Export from `index.ts`.\n[9] Mirror `api/schema.py`.\n"
        "# For *.ts\n[11] Avoid any."
    )
    receipt = Receipt.objects.get(pk=found.receipt)
    assert receipt.served == [13, 1, 2, 3, 5, 12, 7, 8, 9, 11]
    assert (receipt.account["why"]["13"], found.omitted) == ("cites", 0)
    general = set(said(lead))
    assert said(lead, "/home/ann/app/web/app.ts") == said(lead, "web\\app.ts")
    assert set(said(lead, "api/index.ts")) - general == {"Return problems.", "Avoid any."}
    assert set(said(lead, "api")) - general == {"Return problems."}
    assert "Mirror `api/schema.py`." in said(lead, "api/schema.py")
    assert set(said(lead, q="tag the release")) - general == {"Tag each release."}


def test_what_may_not_be_served_is_withheld_and_a_conflict_comes_whole(lead):
    base = add(lead, "We use Redis.")
    add(lead, "Flush Redis nightly.", kind="rule", premises=[base.number])
    altered = add(lead, "Review everything.", kind="rule")
    sides = [add(lead, "Use tabs.", kind="rule"), add(lead, "Use spaces. " * 20, context="web/")]
    report_conflict(lead, [side.number for side in sides], "the indent")
    approve(lead, retraction(lead, base))
    assert altered.statement in said(lead)
    Entry.objects.filter(pk=altered.pk).update(statement="Review nothing.")

    found = brief(lead, Errand())

    assert found.entries == sides
    assert found.text.endswith("Withheld: 2 (suspended), 3 (integrity).")
    assert said(lead, budget=250) == []


def test_the_task_decides_what_stays_and_the_rest_is_named(lead, assistant):
    topics = ["Logging", "Migrations", "Styling", "Releasing", "Caching"]
    text = "".join(
        f"# {topic}\n" + "".join(f"- Rule {n} of {topic} is to take care.\n" for n in range(20))
        for topic in topics
    )
    bring_folder(lead, {"AGENTS.md": text}, adopt=True)
    add(lead, "We bill in euros.")
    errand = Errand(["a/b.py", "c.py", "d.py"], "write the migrations", 1_200)

    brief(assistant, errand)  # The first read of a process also fetches keys.
    with CaptureQueriesContext(connection) as briefing:
        found = brief(assistant, errand)
    with CaptureQueriesContext(connection) as recalling:
        recall(assistant, Question(errand.q, errand.paths))

    assert sum("Migrations" in entry.statement for entry in found.entries) == 20
    assert found.omitted == 100 - len(found.entries) > 60
    last = found.text.splitlines()[-1]
    assert [topic for topic in topics if topic not in last] == ["Migrations"]
    assert len(briefing) <= len(recalling) + 2
    for budget in (1, 30, 100, 333, 3_000):
        assert len(brief(lead, Errand(budget=budget)).text) <= budget


def test_another_repositorys_rules_stay_out(lead):
    bring_folder(lead, {"AGENTS.md": "- Use Go."}, name="api", adopt=True)
    bring_folder(lead, {"AGENTS.md": "- Use Elm."}, name="web", adopt=True)
    ImportedSource.objects.update(branch="main")

    assert said(lead, repository="web") == ["Use Elm."]
    assert said(lead, repository="unknown") == said(lead) == ["Use Go.", "Use Elm."]
