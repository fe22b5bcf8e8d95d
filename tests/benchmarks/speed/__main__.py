"""Times `corrigenda serve` over HTTP beside its peers, and prints the table of docs/performance.md.

uv run --all-extras python -m tests.benchmarks.speed
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.quality.__main__ import MODEL
from tests.benchmarks.speed import measures, peers
from tests.benchmarks.speed.ours import Site

ON_EVERY_SIZE = ("writes", "pages", "load", "verify")
PARTS = ("recall", "brief", *ON_EVERY_SIZE)
# How many rules each folder has.
LAYOUTS = {"spread": {"": 100} | {f"f{n}": 20 for n in range(20)}, "flat": {"": 500}}
WITH_THE_EXTRA = {"CORRIGENDA_POSTGRES": "conda-forge", "CORRIGENDA_SEARCH_MODEL": MODEL}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs=4, default=[1_000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the records for another run")
    parser.add_argument("--no-extra", action="store_true", help="leave out search by meaning")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)  # as root, PostgreSQL runs as another user

        def site(name, size, **environment):
            print(f"Opening {name}…", file=sys.stderr)
            return stack.enter_context(Site(folder / name, size, **environment)).open()

        sites = [site(f"{size}-entries", size) for size in options.sizes]
        print("| Measure | Measured | Target | Met |\n| --- | --- | --- | --- |")
        if "recall" in options.only:
            _, small, medium, _ = options.sizes
            extra = None if options.no_extra else site(f"{small}-extra", small, **WITH_THE_EXTRA)
            if extra:
                extra.call("wait_for_vectors")
            with (
                peers.mem0(folder / f"{small}-mem0", small) as mem0,
                peers.memory_server(folder / f"{medium}-server", medium) as server,
            ):
                mem0("Is it filled yet?")
                report(measures.recall(sites, extra, mem0, server), sites)
            if extra:
                extra.stop()
        for name, folders in LAYOUTS.items() if "brief" in options.only else ():
            rules = site(f"{name}-brief", 0)
            report(measures.brief(rules, folders), [])
            rules.stop()
        for part in ON_EVERY_SIZE:
            if part in options.only:
                report(getattr(measures, part)(sites), sites)


def report(rows, sites):
    for site in sites:
        site.warm()
    for what, measured, target, is_met in rows:
        print(f"| {what} | {measured} | {target} | {'yes' if is_met else '**no**'} |", flush=True)


if __name__ == "__main__":
    main()
