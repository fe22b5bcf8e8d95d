"""Installs each earlier release, uses it, upgrades it in place, and looks for what it stored."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from memory.formats.context.titles import quotes
from tests.drills import belongings, team
from tests.drills.install import CHECKOUT, uv
from tests.support.repositories import Checkout
from tests.support.server import Installation

# Add each release. The drill uses only commands, the API and pages, which every later one keeps.
RELEASES = {"0.1.0": "5a48df9"}

# Worked out afresh for each reply, so a release may improve them.
NOT_STORED = {"citation", "warnings"}
RUN_COMMANDS = """
import io, json, sys
from django.core.management import call_command
for arguments in json.load(sys.stdin):
    call_command(*arguments, stdout=(printed := io.StringIO()))
    print(json.dumps(printed.getvalue()))
"""


@dataclass
class Project:
    slug: str
    sources: list[Path]
    adopts: bool
    token: str = ""

    def imports(self):
        options = ["--as", "lena", "--json", *["--adopt"] * self.adopts]
        return [["import", self.slug, path, "--name", path.name, *options] for path in self.sources]

    def assistant(self, site):
        return team.Assistant(site.url, self.token, self.slug)

    def record(self, site):
        with self.assistant(site) as api:
            return {
                "entries": list(api.read_all("entries", state="all")),
                "proposals": list(api.read_all("proposals")),
                "history": list(api.read_all("history")),
            }


def expect_nesting(old, new):
    """A nested rule comes to derive from the bullet that it is under. Counts those that do."""
    entries, nested = {entry["id"]: entry for entry in old["entries"]}, 0
    for entry in new["entries"]:
        before = entries.get(entry["id"], entry)
        for parent in set(entry["derived_from"]) - set(before["derived_from"]):
            if quotes(before["context"], entries[parent]["statement"]):
                before["derived_from"] = [*before["derived_from"], parent]
                nested += 1
    return nested


def run_all(site, commands):
    """What each command printed. They share one process, since there are hundreds."""
    given = json.dumps(commands, default=str)
    printed = site.run("shell", "--no-imports", "-c", RUN_COMMANDS, input=given).stdout
    return [json.loads(line) for line in printed.splitlines()]


def install(source, folder):
    """Into the folder's one environment, with the versions that the source was tested against."""
    uv("pip", "install", "--python", folder / "venv/bin/python", "--reinstall-package",
       "corrigenda", "--compile-bytecode", source, cwd=source)  # fmt: skip


def check_out(commit, folder):
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def found_projects(site, groups):
    """Each group of sources is adopted in one project, and proposed in another."""
    projects = [
        Project(f"{how}-{nth}", sources, adopts=how == "adopted")
        for nth, sources in enumerate(groups)
        for how in ("adopted", "proposed")
    ]
    run_all(site, [["project", "add", each.slug, "--lead", "lena"] for each in projects])
    issued = run_all(
        site, [["assistant", "add", each.slug, "bot", "--owner", "lena"] for each in projects]
    )
    for project, printed in zip(projects, issued, strict=True):
        project.token = printed.split()[-1]
    for report in run_all(site, [command for each in projects for command in each.imports()]):
        assert json.loads(report)["records"], "A source gave no record."
    return projects


def work_on(site, lead, adopted, proposed):
    """Leaves imported records corrected, doubted, erased, accepted and refused."""

    def saying(words, rows):
        return next(row["id"] for row in rows if words in (row["statement"] or ""))

    def press(project, path, label, **typed):
        assert lead.press(f"/p/{project.slug}/{path}/", label, **typed).is_redirect, path

    entries = adopted.record(site)["entries"]
    with adopted.assistant(site) as api:
        correction = api.propose("Pick plums 95 days after bloom.", saying("90 days", entries))
        press(adopted, f"proposals/{correction['id']}", "Accept")
        api.propose("Prune in early spring.", saying("Prune", entries))
        check = {"outcome": "differs", "says": "The van is electric"}
        api.post(f"entries/{saying('diesel', entries)}/checks", json=check).raise_for_status()
    press(adopted, f"entries/{saying('gate code', entries)}/erase", "Erase", note="Private")
    assert "gate code" not in json.dumps(adopted.record(site))

    proposals = proposed.record(site)["proposals"]
    press(proposed, f"proposals/{saying('90 days', proposals)}", "Accept")
    press(proposed, f"proposals/{saying('Prune', proposals)}", "Refuse", note="Too cold")


def differences(old, new, place):
    """A later release may add fields, and nothing else."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - NOT_STORED:
            yield from differences(old[key], new.get(key, "(absent)"), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for nth, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{nth}]")
    elif isinstance(old, list) and isinstance(new, list):
        known = {row.get("id") for row in old if isinstance(row, dict)}
        added = [row for row in new if not isinstance(row, dict) or row.get("id") not in known]
        yield f"{place} had {len(old)} items and has {len(new)}. New: {added!s:.600}"
    elif old != new:
        yield f"{place} was {old!r} and is {new!r}"


def assert_same(site, projects, records, when):
    found = [
        difference
        for project, record in zip(projects, records, strict=True)
        for difference in differences(record, project.record(site), project.slug)
    ]
    assert not found, "\n".join([f"{len(found)} differences {when}:", *found[:30]])


def keep(site, projects, suffix, command, *options):
    """Saves what the command prints for each project."""
    printed = run_all(site, [[command, project.slug, *options] for project in projects])
    for project, text in zip(projects, printed, strict=True):
        (site.folder / f"{project.slug}.{suffix}").write_text(text)


def assert_verified(site, projects):
    commands = []
    for project in projects:
        checkpoint = ["--checkpoint", f"{project.slug}.checkpoint"]
        commands.append(["verify", project.slug, *checkpoint])
        commands.append(["verify", "--file", f"{project.slug}.ledger", *checkpoint])
    run_all(site, commands)


def sync(site, project, folder):
    """Makes a repository of an imported folder, and gives the report of its first sync."""
    Checkout(folder).commit()
    link = {
        "CORRIGENDA_PROJECT": f"{site.url}/p/{project.slug}/",
        "CORRIGENDA_TOKEN": project.token,
    }
    command = [site.program, "sync", "--json"]
    return json.loads(subprocess.check_output(command, cwd=folder, env=site.environment | link))


def drill(release, folder):
    uv("venv", "--python", sys.executable, "venv", cwd=folder)
    install(check_out(RELEASES[release], folder / "release"), folder)
    real = belongings.real(folder / "real")
    groups = [belongings.invented(folder / "invented"), *([source] for source in real)]

    with Installation(folder / "site", program=folder / "venv/bin/corrigenda") as site:
        assert site.run("--version").stdout.split() == ["corrigenda", release]
        site.start()
        first = Project(team.SLUG, [], adopts=False, token=team.found(site))
        lead = team.Lead(site.url).sign_in()
        team.correct_once(first.assistant(site), lead)
        adopted, proposed, *others = found_projects(site, groups)
        work_on(site, lead, adopted, proposed)
        projects = [first, adopted, proposed, *others]
        records = [project.record(site) for project in projects]
        keep(site, projects, "checkpoint", "checkpoint")
        keep(site, projects, "ledger", "export", "--format", "ledger")
        assert site.stop() == 0

        install(CHECKOUT, folder)
        assert site.run("--version").stdout.split() != ["corrigenda", release]
        site.start()
        upgraded = [project.record(site) for project in projects]
        assert sum(map(expect_nesting, records, upgraded))
        assert_same(site, projects, records, "after the upgrade")
        assert_verified(site, projects)
        imports = [command for project in projects for command in project.imports()]
        run_all(site, imports)
        assert_same(site, projects, records, "after importing the same files again")
        assert sync(site, adopted, folder / "invented/repository")["source"] == "repository"
        assert_same(site, [adopted], [records[1]], "after the first sync")

        # Work goes on: a password and an old session hold, and an edit is still seen as one.
        team.Lead(site.url).sign_in()
        team.connect_client(site.url)
        assert lead.accept(first.assistant(site).propose("Trials last 21 days.")["id"])
        (folder / "invented/AGENTS.md").write_text(belongings.RULES.replace("four", "five"))
        run_all(site, Project(adopted.slug, [folder / "invented/AGENTS.md"], False).imports())
        known = {proposal["id"] for proposal in records[1]["proposals"]}
        filed = [each for each in adopted.record(site)["proposals"] if each["id"] not in known]
        assert [proposal["kind"] for proposal in filed] == ["replace"], filed
        assert_verified(site, projects)

    entries, proposals = (sum(len(r[kind]) for r in records) for kind in ("entries", "proposals"))
    print(
        f"From {release}: {entries:,} entries and {proposals:,} proposals are the same, "
        f"{len(projects)} ledgers verify, and {len(imports)} imports file nothing again "
        f"({len(real) * 2} of them from ../shared/data)."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", choices=RELEASES, help="default: each in turn")
    chosen = parser.parse_args().release
    for release in [chosen] if chosen else RELEASES:
        with tempfile.TemporaryDirectory(prefix="corrigenda-test-") as folder:
            drill(release, Path(folder))


if __name__ == "__main__":
    main()
