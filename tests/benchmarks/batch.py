"""The time of the browser's POST that accepts a batch of 200, against `corrigenda serve`.

uv run python -m tests.benchmarks.batch [--beside PATH_TO_corrigenda] [--entries 3000] [--rounds 3]
"""

import argparse
import random
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from tests.benchmarks.corpus import statement
from tests.drills import team
from tests.support.pages import buttons
from tests.support.server import CORRIGENDA, Installation, temporary_installation

SIZE = 200
# How many lines each kind of batch adds, edits and removes.
BATCHES = {"additions": (SIZE, 0, 0), "mixed": (30, 140, 30)}
UNDER_A_HEADING = 25
NESTED_EVERY = 10


class Rules:
    """A context file that changes. One bullet in ten is nested under the one before it."""

    def __init__(self, size: int) -> None:
        self.chance = random.Random("batch")
        self.unused = (statement(number).text for number in count(1))
        bullets = [f"{'  ' * (at % NESTED_EVERY == 1)}- {next(self.unused)}" for at in range(size)]
        self.sections = [
            bullets[at : at + UNDER_A_HEADING] for at in range(0, size, UNDER_A_HEADING)
        ]

    def __str__(self) -> str:
        return "".join(
            f"# Part {nth}\n\n" + "\n".join(section) + "\n\n"
            for nth, section in enumerate(self.sections, 1)
        )

    def change(self, added: int, edited: int, removed: int) -> None:
        """Any line may be edited. A parent is not removed, which would move its child too."""
        for section, at in self.chance.sample(list(self._places()), edited):
            section[at] = f"{section[at].removesuffix('.')} in {self.chance.randint(2, 99)} steps."
        for _ in range(removed):
            section, at = self.chance.choice(list(self._places(parents=False)))
            del section[at]
        for section in self.chance.choices(self.sections, k=added):
            section.append(f"- {next(self.unused)}")

    def _places(self, *, parents: bool = True) -> Iterator[tuple[list[str], int]]:
        for section in self.sections:
            for at, following in enumerate([*section[1:], ""]):
                if parents or not following.startswith(" "):
                    yield section, at


def bring(site: Installation, rules: Rules, *options: str) -> None:
    path = site.folder / "AGENTS.md"
    path.write_text(str(rules))
    site.run("import", team.SLUG, path, *options)


def accept(lead: team.Lead, batch: int) -> tuple[float, str]:
    """The seconds that it took, and how many of the ticked proposals the server accepted."""
    address = f"/p/{team.SLUG}/batches/{batch}/"
    form, own = buttons(lead.get(address).raise_for_status())["Accept ticked"]
    started = time.perf_counter()
    reply = lead.post(address, data=form["values"] | own)
    seconds = time.perf_counter() - started
    assert reply.is_redirect, f"The batch was not accepted: {reply.status_code}"
    told = re.search(r"(\d+) proposals accepted", lead.get(reply.headers["location"]).text)
    assert told
    return seconds, f"{told[1]} of {len(form['values']['proposals'])}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="another installed `corrigenda`")
    parser.add_argument("--entries", type=int, default=3_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    programs = {"this checkout": CORRIGENDA}
    if options.beside:
        programs["beside"] = options.beside.absolute()
    rules = Rules(options.entries)
    times: dict[str, dict[str, list[float]]] = {kind: defaultdict(list) for kind in BATCHES}
    with ExitStack() as stack:
        sites = {}
        for name, program in programs.items():
            site = stack.enter_context(temporary_installation(program=program)).start()
            team.found(site)
            bring(site, rules, "--as", "lena", "--adopt")
            sites[name] = site, stack.enter_context(team.Lead(site.url)).sign_in()
        # The adoption was batch 1.
        for batch, kind in enumerate([*BATCHES] * options.rounds, 2):
            rules.change(*BATCHES[kind])
            for name, (site, lead) in sites.items():
                bring(site, rules, "--as", "ben")
                seconds, accepted = accept(lead, batch)
                times[kind][name].append(seconds)
                print(f"{kind}, {name}: {accepted} accepted in {seconds:.2f} s", flush=True)
        for site, _ in sites.values():
            site.run("verify", team.SLUG)
    for kind, taken in times.items():
        ours, *others = map(statistics.median, taken.values())
        beside = "".join(f", {other:.2f} s beside: {other / ours:.1f} times" for other in others)
        print(f"Median for {kind}: {ours:.2f} s{beside}")


if __name__ == "__main__":
    main()
