"""How long `corrigenda scan` takes for 500 statements in a repository of 5,000 files.

    python -m tests.benchmarks.drift.speed [--statements N] [--files N]

The repository is generated. Its statements are written in 50 commits, each of which also edits
100 files, and then one in ten is made untrue, each by a commit of its own.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.repositories import Checkout

ROUNDS, EDITED = 50, 100


def path_of(number: int) -> str:
    return f"src/area{number % 70}/module_{number}.py"


def module(number: int, revision: int = 0, limit: int = 3, name: str = "Handler") -> str:
    functions = (
        f'def step_{number}_{n}(order, rate):\n    """Step {n}, as of {revision}."""\n'
        f"    total = order.amount * rate + {n}\n    return round(total, 2)\n\n\n"
        for n in range(50)
    )
    top = f"LIMIT_{number} = {limit}\n\n\nclass Order{name}{number}:\n    pass\n\n\n"
    return top + "".join(functions)


def statement(number: int) -> str:
    return (
        f"- `OrderHandler{number}` in `{path_of(number)}` takes orders, and "
        f"`LIMIT_{number}` is 3. Call `step_{number}_7()` before `make test`.\n"
    )


def build(checkout: Checkout, statements: int, files: int) -> int:
    """Gives the number of statements that were made untrue."""
    chance, rules = random.Random(0), "# Rules\n\n"
    checkout.commit({path_of(n): module(n) for n in range(files)} | {"Makefile": "test:\n"})
    for round in range(ROUNDS):
        rules += "".join(map(statement, range(round, statements, ROUNDS)))
        edited = {path_of(n): module(n, round + 1) for n in chance.sample(range(files), EDITED)}
        checkout.commit(edited | {"AGENTS.md": rules})
    broken = range(0, statements, 10)
    for n in broken:
        ways = [module(n, limit=4), module(n, name="Clerk"), None]
        checkout.commit({path_of(n): ways[n % 3]})
    checkout.git("gc", "--quiet")
    return len(broken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--statements", type=int, default=500)
    parser.add_argument("--files", type=int, default=5_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(Path(folder))
        broken = build(checkout, options.statements, options.files)
        command = [Path(sys.executable).with_name("corrigenda"), "scan", "--json"]
        unlinked = {k: v for k, v in os.environ.items() if not k.startswith("CORRIGENDA_")}
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        output = subprocess.run(command, cwd=folder, env=unlinked, stdout=subprocess.PIPE).stdout
        took, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    untrue = len({finding["statement"] for finding in json.loads(output)["findings"]})
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{options.statements:,} statements, {options.files:,} files: {untrue} of {broken} found")
    print(f"{took:.1f} s, and {cpu:.1f} s of processor time with git's")


if __name__ == "__main__":
    main()
