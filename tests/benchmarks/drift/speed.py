"""How long `corrigenda scan` takes for 500 statements in a repository of 5,000 files.

    python -m tests.benchmarks.drift.speed [--statements N] [--files N]

The repository is generated. Its statements are written in 50 commits, each of which also edits
100 files, and then one in ten is made untrue, each by a commit of its own.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.repositories import Checkout
from tests.support.server import Installation, temporary_installation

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


def adopt(site: Installation, rules: Path) -> dict[str, str]:
    """Gives the variables that link a checkout to the project."""
    site.start()
    site.run("user", "add", "lena", "--password-stdin", input="a long walk to the harbour")
    site.run("project", "add", "shop", "--lead", "lena")
    site.run("import", "shop", rules, "--name", rules.name, "--as", "lena", "--adopt")
    token = site.run("assistant", "add", "shop", "ci", "--owner", "lena").stdout.split()[-1]
    return {"CORRIGENDA_PROJECT": f"{site.url}/p/shop/", "CORRIGENDA_TOKEN": token}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--statements", type=int, default=500)
    parser.add_argument("--files", type=int, default=5_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, temporary_installation() as site:
        checkout = Checkout(Path(folder))
        broken = build(checkout, options.statements, options.files)
        link = adopt(site, checkout.folder / "AGENTS.md")
        print(f"{options.statements:,} statements, {options.files:,} files, {broken} untrue")
        for way, variables in {"with no link": {}, "linked, and filing": link}.items():
            command, started = [site.program, "scan", "--json"], time.perf_counter()
            environment = site.environment | variables
            ran = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE)
            took = time.perf_counter() - started
            untrue = len({each["statement"] for each in json.loads(ran.stdout)["findings"]})
            print(f"{way}: {untrue} found in {took:.1f} s")


if __name__ == "__main__":
    main()
