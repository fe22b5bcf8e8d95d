"""What the real Claude Code, Codex and Gemini CLI send their model once the hook is installed."""

import pytest

from memory.models.content import Source
from tests.drills.clients.model import scripted_model
from tests.drills.clients.programs import CLIENTS, install
from tests.support.acts import add, approve, correct, entry_saying
from tests.support.importing import bring_folder
from tests.support.server import CORRIGENDA

SOURCE, OLD, NEW = "jobs/scheduler.py", "delay = timedelta(hours=24)", "delay = timedelta(hours=2)"
CITING = "The welcome email goes out 24 hours after signup."
CORRECTED = "The welcome email goes out 2 hours after signup."


@pytest.fixture(scope="module")
def modules():
    return install()


@pytest.mark.parametrize("name", CLIENTS)
def test_the_model_is_briefed_and_corrected(
    name, modules, served, lead, token, assistant, checkout, tmp_path
):
    files = {CLIENTS[name].context_file: "# Style\n\n- Indent with tabs.\n- Install with npm.\n"}
    checkout.commit(files | {SOURCE: f"{OLD}\n"})
    bring_folder(lead, files, adopt=True)
    approve(
        lead, correct(assistant, entry_saying(lead.project, "Install with npm."), "Use pnpm only.")
    )
    add(lead, "Never deploy on a Friday.", kind="rule")
    # More than fits, so that the client is given as much as the hook ever gives.
    many = "".join(
        f"- Keep `v{n}/[a-z]{{{n}}}.ts` under {n} kB: größer, 大きい.\n" for n in range(800)
    )
    bring_folder(lead, {"limits.md": f"# Limits\n{many}"}, name="limits.md", adopt=True)
    cited = add(lead, CITING, sources=[Source(SOURCE, OLD)])

    with scripted_model() as model:
        client = CLIENTS[name](modules, tmp_path / "home", checkout.folder, model)
        client.run(CORRIGENDA, "link", f"{served}/p/orchard/", "--hooks", name, input=token)
        calls = client.read(SOURCE), client.edit(SOURCE, OLD, NEW)
        start, opened, edited = client.prompt("Tidy up.", *calls)
        successor = approve(
            lead, correct(assistant, cited, CORRECTED, sources=[Source(SOURCE, NEW)])
        )
        [later] = client.prompt("Carry on.", again=True)

    for told in ('has as "Install with npm.": superseded', "Use pnpm only.", "on a Friday."):
        assert told in start
    assert start.count("Indent with tabs.") == 1
    kept = start.count("größer, 大きい.")
    assert f"Left out: {800 - kept} entries, under Limits" in start
    assert CITING not in start
    assert f'[{cited.number}] {CITING}\nEntry {cited.number} cites "{SOURCE}"' in opened
    assert "This edit removed" not in opened
    assert f"the words that entry {cited.number} cites" in edited
    assert edited.count(CITING) == 1
    assert f"Stop using {cited.number}: superseded by {successor.number}." in later
    assert CORRECTED in later
    assert model.refused == []
