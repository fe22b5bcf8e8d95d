"""Whether a brief holds the rules of the files that apply to a path, and what it costs.

    python -m tests.benchmarks.briefs LABELS CLONES

The arguments are those of `tests.benchmarks.drift`. Each repository is adopted at its `head`.
Which files apply is worked out here as the clients do it, with git's own matching of globs.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from django.conf import settings

from memory.checkout import Repository
from memory.formats import context, front_matter
from memory.formats.records import File
from memory.syncing.snapshots import Tree
from memory.text import globs
from tests.benchmarks.database import database
from tests.benchmarks.drift.__main__ import clone_of
from tests.support.repositories import Checkout
from tests.support.server import CORRIGENDA, serving

PATHS = 15
TIMINGS = 11
TASK = "add a test for the new command and update the docs"
_TOOLS = re.compile(r"\.(claude|cursor|gemini|windsurf)/.*|\.github/(instructions/.*|copilot.*)")


def files_of(tree):
    """The context files, what they point to, and the links to them."""
    files = {path: File(path, tree.blob(id)) for path, id in tree.snapshot.context.items()}
    for path in filter(context.is_context_file, tree.items):
        if tree.real(path) != path and (real := files.get(tree.real(path))):
            files[path] = File(path, real.content, target=real.path)
    return files | {".git/": File(".git/")}


def reach_of(repository, commit, file, tree):
    """The paths for which a client loads this context file by itself."""
    folder = _TOOLS.sub("", file.path) if _TOOLS.search(file.path) else None
    folder = file.path[: file.path.rfind("/") + 1] if folder is None else folder
    given = [(k.lower(), v) for k, v in front_matter.split(file.data.decode())[0] if v]
    patterns = [p for k, v in given if k in ("globs", "paths", "applyto") for p in globs.split(v)]
    if ("alwaysapply", "true") not in given:
        if patterns:
            specs = [f":(glob){folder}{'**/' * ('/' not in p)}{p}" for p in patterns]
            empty = repository.text("hash-object", "-t", "tree", "/dev/null")
            listed = repository.text("diff-tree", "-r", "--name-only", empty, commit, "--", *specs)
            return set(listed.split("\n"))
        if file.path.endswith((".mdc", ".instructions.md")):
            return set()
    return {path for path in tree if path.startswith(folder)}


def reaches(repository, commit, files, stating, tree):
    """A file that another points to applies where that one does."""
    loaded = (file for path, file in files.items() if context.is_context_file(path))
    reach = {}
    for file in loaded:
        real = files.get(file.target, file)
        reach.setdefault(real.path, set()).update(
            reach_of(repository, commit, File(file.path, real.content), tree)
        )
    waiting = list(reach)
    for path in waiting:
        for target in context.points_to(files[path])[0]:
            if target in stating and not context.is_context_file(target):
                waiting += [target] * (target not in reach)
                reach.setdefault(target, set()).update(reach[path])
    return reach


def lead_of(slug):
    from memory.actions.people import create_person
    from memory.actions.projects import create_project
    from memory.models import Door
    from memory.permissions import OPERATOR, Caller

    create_project(OPERATOR, slug, [person := create_person(f"{slug}-lead")])
    return Caller.find(person, slug, Door.PAGE)


def measure(case, clones):
    from memory.actions.assistants import add_assistant
    from memory.actions.import_source import import_source
    from memory.models import Entry
    from memory.models.imports import ImportedLine
    from tests.review.api.calling import Api

    slug = re.sub(r"\W", "-", case["repo"].lower())[-20:].strip("-")
    lead = lead_of(slug)
    with Repository(clone_of(case["repo"], clones)) as repository:
        tree = repository.tree(case["head"])
        files = files_of(Tree(repository, tree))
        import_source(lead, list(files.values()), name=slug, format="context", adopt=True)
        stating = {}
        lines = ImportedLine.objects.filter(source__project=lead.project, entry__isnull=False)
        for file, entry in lines.values_list("file", "entry"):
            stating.setdefault(file, set()).add(entry)
        reach = reaches(repository, case["head"], files, stating, tree)
        sizes = {path: len(files[path].data.decode()) for path in stating}
    said = dict(Entry.objects.of(lead.project).values_list("number", "statement"))
    api = Api(add_assistant(lead, "bench", lead.person).secret, slug)

    chance = random.Random(0)
    paths = {chance.choice(sorted(each)) for each in reach.values() if each} - {""}
    paths = sorted(paths | set(chance.sample(sorted(tree), PATHS)))
    needed = missing = strays = 0
    ratios = []
    for path in paths:
        applying = [file for file in stating if path in reach.get(file, ())]
        wanted = set().union(*(stating[file] for file in applying))
        reply = api.get("brief", path=path)
        text = " ".join(reply["text"].split())
        needed += len(wanted)
        missing += sum(" ".join(said[number].split()) not in text for number in wanted)
        others = set(reply["entries"]) - wanted
        about = {n for n in others if path in said[n] or n in stating.get(path, ())}
        strays += len(others - about)
        if applying:
            ratios.append(len(reply["text"]) / sum(sizes[file] for file in applying))

    three = chance.sample(paths, 3)
    call = {"path": three[:1], "budget": 9_000, "loaded": [f for f in stating if "/" not in f]}
    call["told"] = api.post("hooks", call | {"path": []}, 200)["told"]
    recall, whole, cut, hook = times(
        partial(api.get, "recall", q=TASK),
        partial(api.get, "brief", path=three),
        partial(api.get, "brief", path=three, q=TASK, budget=6_000),
        partial(api.post, "hooks", call, 200),
    )
    served = len(api.get("brief", path=three)["entries"])
    print(
        f"| {case['repo']} | {len(said)} | {len(paths)} | {missing} of {needed:,} | {strays} "
        f"| {statistics.median(ratios):.2f}, {max(ratios):.2f} "
        f"| {whole / recall:.1f} for {served} | {cut / recall:.1f} | {hook / recall:.1f} |",
        flush=True,
    )
    return missing or strays or max(ratios) > 1.15


def time_the_hook():
    """The whole process, from a tool's JSON to the entry that cites its file."""
    from memory.actions.assistants import add_assistant
    from memory.models.content import Source
    from tests.support.acts import add

    lead = lead_of("hook")
    add(lead, "Mail waits a day.", sources=[Source("mail.py", "hours=24")])
    with tempfile.TemporaryDirectory() as folder, serving(settings) as url:
        Checkout(Path(folder)).commit({"mail.py": "hours=24"})
        environment = os.environ | {
            "CORRIGENDA_PROJECT": f"{url}/p/hook/",
            "CORRIGENDA_TOKEN": add_assistant(lead, "bench", lead.person).secret,
            "CORRIGENDA_HOOK_TIMEOUT": "60",
            "XDG_CACHE_HOME": folder,
        }
        taken = []
        for session in range(TIMINGS):
            given = {"hook_event_name": "PostToolUse", "session_id": session, "cwd": folder}
            given = json.dumps(given | {"tool_input": {"file_path": "mail.py"}}).encode()
            before = os.times()
            told = subprocess.check_output([CORRIGENDA, "hook"], input=given, env=environment)
            after = os.times()
            assert b"Mail waits a day." in told
            taken.append((after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])))
    elapsed, used = map(statistics.median, zip(*taken, strict=True))
    print(f"The hook takes {elapsed:.2f} s. It and git use {used:.2f} s of processor time.")


def times(*calls):
    """Median milliseconds. The calls take turns, so that a busy machine slows them alike."""
    taken = [[] for _ in calls]
    for _ in range(TIMINGS):
        for call, its in zip(calls, taken, strict=True):
            started = time.perf_counter()
            call()
            its.append(1_000 * (time.perf_counter() - started))
    return [statistics.median(its) for its in taken]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path)
    options = parser.parse_args()
    cases = [json.loads(file.read_text()) for file in sorted(options.labels.glob("*.json"))]
    print(
        "| Repository | Rules | Paths | Missing | From elsewhere | Size: median, most "
        "| Recalls: whole | cut | a hook's call |"
    )
    with database():
        settings.ALLOWED_HOSTS = ["testserver", "127.0.0.1"]
        failed = [measure(case, options.clones) for case in cases]
        time_the_hook()
    raise SystemExit(any(failed))


if __name__ == "__main__":
    main()
