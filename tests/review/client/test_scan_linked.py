import json

import pytest

from memory.actions.dismiss import dismiss
from memory.actions.erase import erase
from memory.actions.import_source import import_source
from memory.actions.propose import propose
from memory.actions.refuse import refuse
from memory.formats.records import File
from memory.models import Check, Head
from memory.models.content import Source
from memory.reads import queue
from tests.support.acts import add, approve, assert_verifies, correct, draft, fresh, pending
from tests.support.repositories import Checkout
from tests.support.syncing import sync, syncer

PATH = "jobs/scheduler.py"
PLAN = "".join(f"step({number})\n" for number in range(30))


def delay(hours):
    return {PATH: f"def plan(user):\n    delay = timedelta(hours={hours})\n"}


@pytest.fixture
def scan(served, token, corrigenda):
    def run(*options, **given):
        address = f"{served}/p/orchard/"
        return corrigenda(
            "scan", *options, CORRIGENDA_PROJECT=address, CORRIGENDA_TOKEN=token, **given
        )

    return run


@pytest.fixture
def entry(scan, lead, checkout):
    checkout.commit(delay(24))
    sources = [Source(PATH, "delay = timedelta(hours=24)"), Source("OPS-1", "as agreed")]
    return add(lead, "The welcome email goes out 24 hours after signup.", sources=sources)


def head(project):
    return Head.objects.get(project=project).seq


def found(ran):
    assert ran.out, ran.err
    return json.loads(ran.out)["findings"]


def test_a_change_is_filed_once_with_its_replacement(scan, entry, checkout, lead, signed_in):
    project = lead.project
    before = head(project)
    assert "1 found true" in scan().out
    assert head(project) == before
    assert b"Last found true" in signed_in(lead).get("/p/orchard/entries/1/").content

    cause = checkout.commit(delay(2), "Welcome sooner", author="Grace Hopper")
    rehearsal = scan("--dry-run", "--format", "github")
    assert (rehearsal.code, head(project)) == (1, before)
    assert f"::error file={PATH},line=2,title=This makes entry 1 untrue::" in rehearsal.out

    [finding] = found(scan("--json"))
    assert (finding["says"], finding["now"]) == ("delay = timedelta(hours=2)", "2 hours")
    check, [proposal] = Check.objects.get(number=finding["check"]), pending(project)
    assert (check.commit["id"], check.commit["author"]) == (cause, "Grace Hopper")
    assert (proposal.number, proposal.answers) == (finding["proposal"], check)
    filed = head(project)
    assert (found(scan("--json")), scan().code, head(project)) == ([finding], 0, filed)

    successor = approve(lead, proposal)
    assert successor.statement == "The welcome email goes out 2 hours after signup."
    assert [s["excerpt"] for s in successor.sources] == ["delay = timedelta(hours=2)", "as agreed"]
    assert (found(scan("--json")), queue.count([lead])) == ([], 0)
    assert_verifies(project)


def test_a_dismissed_finding_returns_only_with_new_evidence(scan, entry, checkout, lead):
    checkout.commit(delay(2))
    [first] = found(scan("--json"))
    refuse(lead, [first["proposal"]], "Only for the trial", entry_is_right=True)
    checkout.commit({PATH: "import os\n" + delay(2)[PATH]})
    quiet = head(lead.project)
    assert (found(scan("--json")), scan("--dry-run").code, head(lead.project)) == ([], 0, quiet)
    checkout.commit(delay(3))
    assert [finding["now"] for finding in found(scan("--json"))] == ["3 hours"]


def test_a_refused_replacement_is_not_proposed_again(scan, entry, checkout, lead):
    checkout.commit(delay(2))
    refuse(lead, [found(scan("--json"))[0]["proposal"]], "I will word it myself")
    assert (found(scan("--json"))[0]["proposal"], pending(lead.project)) == (None, [])
    assert queue.count([lead]) == 1


def test_a_finding_follows_its_line_and_goes_with_a_revert(scan, entry, checkout, lead, tmp_path):
    behind = checkout.clone(tmp_path / "behind")
    checkout.commit(delay(2))
    scan()
    checkout.commit(delay(3))
    scan()
    scan(inside=behind)
    scan("--since", "HEAD")
    assert [proposal.statement[27:34] for proposal in pending(lead.project)] == ["3 hours"]
    assert [check.now for check in Check.objects.filter(is_open=True)] == ["3 hours"]
    checkout.commit(delay(24))
    assert "Withdrew 1 earlier finding." in scan().out
    assert queue.count([lead]) == 0
    checkout.commit(delay(2))
    assert "Filed 1 finding" in scan().out


def test_one_commit_is_one_item_and_what_is_left_is_not_forgotten(scan, checkout, lead, signed_in):
    rules = "- See `jobs/plan.py`.\n- Read `jobs/plan.py` and `jobs/old.py`.\n- `jobs/old.py`\n"
    checkout.commit({"AGENTS.md": rules, "jobs/plan.py": PLAN, "jobs/old.py": "x = 1\n"})
    change = {"jobs/plan.py": None, "jobs/queue.py": PLAN, "jobs/old.py": None}
    checkout.commit(change, "Move <b>jobs</b>", author="Grace Hopper", at="2020-01-01T00:00:00Z")
    import_source(lead, [File("AGENTS.md", rules.encode())], name="AGENTS.md", adopt=True)
    assert len(found(scan("--json"))) == 4
    assert queue.count([lead]) == 1
    browser = signed_in(lead)
    assert "3 entries" in browser.get("/queue/").text
    page = browser.get("/p/orchard/batches/2/").text
    assert all(part in page for part in ("Move &lt;b&gt;jobs", "Grace Hopper", "no longer there"))

    half_mended = [approve(lead, proposal) for proposal in pending(lead.project)][1]
    assert half_mended.statement == "Read `jobs/queue.py` and `jobs/old.py`."
    assert {finding["entry"] for finding in found(scan("--json"))} == {3, half_mended.number}
    assert queue.count([lead]) == 1
    for check in Check.objects.filter(is_open=True):
        dismiss(lead, check.number, "It comes back")
    assert queue.count([lead]) == 0


def test_a_pull_request_that_mends_the_line_passes(scan, checkout, lead):
    rules = "- Plans are in `jobs/plan.py`.\n"
    base = checkout.commit({"AGENTS.md": rules, "jobs/plan.py": PLAN})
    import_source(lead, [File("AGENTS.md", rules.encode())], name="AGENTS.md", adopt=True)
    checkout.commit({"jobs/plan.py": None})
    assert scan("--since", base, "--dry-run").code == 1
    checkout.commit({"AGENTS.md": "- There are no plans.\n"})
    mended = scan("--since", base, "--dry-run")
    assert (mended.code, "already changed in AGENTS.md" in mended.out) == (0, True)


def test_an_invented_excerpt_is_shown_to_its_reviewer(scan, entry, lead, assistant, signed_in):
    def offer(statement, excerpt):
        filed = propose(assistant, "add", draft(statement, sources=[Source(PATH, excerpt)]))
        return f"/p/orchard/proposals/{filed.proposal.number}/"

    invented, real = (
        offer("Retries stop at 9.", "retries = 9"),
        offer("Plans are per user.", "plan(user)"),
    )
    before = head(lead.project)
    assert (scan().code, head(lead.project)) == (0, before)
    assert "Source not found" in signed_in(lead).get(invented).text
    assert "Source not found" not in signed_in(lead).get(real).text


def test_a_secret_or_a_control_character_in_a_line_stays_behind(scan, entry, checkout, lead):
    checkout.commit(delay(f"2, key='AKIA{'A' * 16}'"), "Sooner \x1b[31m\u202e")
    [finding] = found(scan("--json"))
    assert (finding["says"], finding["commit"]["message"]) == ("[held a credential]", "Sooner [31m")


def test_a_finding_can_be_erased(scan, entry, checkout, lead, signed_in):
    checkout.commit(delay("secret_hours()"), "Use the Falcon plan")
    scan()
    erase(lead, "check", 1, "Not for everyone", seen=head(lead.project))
    check = fresh(Check.objects.get())
    assert (check.name, check.said, check.commit) == ("", "", {})
    assert "Falcon" not in signed_in(lead).get("/p/orchard/batches/1/").text
    assert_verifies(lead.project)


def test_only_the_synced_branch_files_and_only_about_its_own_rules(scan, checkout, lead, tmp_path):
    other = Checkout(tmp_path / "other")
    for repository, rule in ((checkout, "Always"), (other, "First")):
        repository.commit({"AGENTS.md": f"- {rule} run `make test`.\n", "Makefile": "test:\n"})
        sync(syncer(lead, rule), repository, repository.folder.name)
    checkout.git("switch", "--create", "topic")
    checkout.commit({"Makefile": None})
    unmerged = scan()
    assert (unmerged.code, "dry run" in unmerged.err, queue.count([lead])) == (1, True, 0)
    checkout.git("switch", "main")
    checkout.git("merge", "topic")
    assert [finding["statement"] for finding in found(scan("--json"))] == [
        "Always run `make test`."
    ]
    assert queue.count([lead]) == 1


def test_looking_again_at_one_finding_turns_up_no_other(scan, checkout, lead):
    rules = "- Read `a/one.py` and `a/two.py`.\n"
    checkout.commit({"AGENTS.md": rules, "a/one.py": PLAN})
    import_source(lead, [File("AGENTS.md", rules.encode())], name="AGENTS.md", adopt=True)
    checkout.commit({"a/two.py": "x = 1\n"})
    checkout.commit({"a/one.py": None, "a/two.py": None})
    first, filed = found(scan("--json")), head(lead.project)
    assert (found(scan("--json")), found(scan("--json", "--since", "HEAD"))) == (first, first)
    assert (len(first), head(lead.project)) == (1, filed)


@pytest.mark.parametrize(
    ("old", "new", "granted"),
    [("CLAUDE.md", "AGENTS.md", True), ("web/AGENTS.md", "site/AGENTS.md", False)],
)
def test_a_rule_is_scanned_in_the_file_that_has_it_now(old, new, granted, scan, checkout, lead):
    bot, rules = syncer(lead, granted=granted), "- Be kind.\n- Plans are in `jobs/plan.py`.\n"

    def synced(files):
        commit = checkout.commit(files)
        sync(bot, checkout, checkout.folder.name)
        for proposal in pending(lead.project):
            approve(lead, proposal)
        return commit

    synced({old: rules, "jobs/plan.py": PLAN})
    base = synced({old: None, new: rules})
    assert found(scan("--json")) == []

    checkout.commit({"jobs/plan.py": None})
    assert [finding["name"] for finding in found(scan("--json", "--dry-run"))] == ["jobs/plan.py"]
    checkout.commit({new: "- Be kind.\n"})
    mended = scan("--since", base, "--dry-run")
    assert (mended.code, f"already changed in {new}" in mended.out) == (0, True)


def test_a_rule_that_was_accepted_or_corrected_here_stays_its_repositorys(
    scan, checkout, lead, member, tmp_path
):
    other = Checkout(tmp_path / "other")
    other.commit({"AGENTS.md": "- Always run `make test`.\n- Lint with `make test`.\n"})
    checkout.commit({"AGENTS.md": "- Be kind.\n", "Makefile": "test:\n"}, at="2020-01-01T00:00Z")
    for repository in (checkout, other):
        name = repository.folder.name
        sync(syncer(lead, name, granted=False), repository, name)
    *_, last = (approve(lead, proposal) for proposal in pending(lead.project))
    approve(lead, correct(member, last, "Check your work with `make test`."))
    checkout.commit({"Makefile": None})
    assert found(scan("--json", "--since", "HEAD~")) == []


@pytest.mark.parametrize("way", ["sync", "import"])
def test_editing_a_rule_for_the_second_time_is_no_finding(way, scan, checkout, lead, member):
    bot = syncer(lead)
    for hours in (24, 12):
        rules = f"- Answer a review within {hours} hours.\n"
        checkout.commit({"web/AGENTS.md": rules})
        if way == "sync":
            sync(bot, checkout, checkout.folder.name)
        else:
            import_source(member, [File("AGENTS.md", rules.encode())], name="web/AGENTS.md")
            approve(lead, *pending(lead.project))
    checkout.commit({"web/AGENTS.md": "- Answer a review within 6 hours.\n"})
    again = scan("--since", "HEAD~", "--dry-run", "--json")
    assert (again.code, found(again)) == (0, [])
