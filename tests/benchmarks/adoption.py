"""Time and peak memory of `corrigenda import` on a large table, in a fresh installation.

uv run python -m tests.benchmarks.adoption [--rows 100000] [--beside PATH_TO_corrigenda]

The command starts its own PostgreSQL. Processor time is that of both, and the peak is that of the
largest process, which may be the database's, with the shared buffers that it has touched.
"""

import argparse
import csv
import datetime
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.corpus import statements

CORRIGENDA = Path(sys.executable).with_name("corrigenda")
# ru_maxrss counts bytes on macOS, and kilobytes on Linux.
RSS_PER_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def write_table(path, rows, *, edited_every=0):
    """One row in ten replaces the row before it, and one in ten derives from an earlier one."""
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "statement", "status", "date", "replaces", "derived_from"])
        for statement in statements(rows):
            n = statement.number
            edit = " No longer." if edited_every and n % edited_every == 0 else ""
            day = datetime.date(2015, 1, 1) + datetime.timedelta(days=n * 3000 // rows)
            links = [n - 1 if n % 10 == 0 else "", n - 3 if n % 10 == 5 else ""]
            table.writerow([n, statement.text + edit, "accepted", day, *links])


def install(program: Path, home: Path) -> dict[str, str]:
    """The environment of a new installation, with one empty project."""
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment["CORRIGENDA_HOME"] = str(home)
    # Or a program that was installed without bytecode would be timed compiling itself.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    for setup in ("user add lena --password-stdin", "project add large --lead lena"):
        subprocess.run(
            [program, *setup.split()],
            env=environment,
            input=b"a long enough password",
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return environment


def measure(label: str, command: list[str | Path], environment: dict[str, str]) -> Cost:
    started = time.monotonic()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)
    summary = [line for line in process.stdout.read().decode().splitlines() if "(csv)" in line]
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    seconds = time.monotonic() - started
    cost = Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / RSS_PER_MEGABYTE)
    print(
        f"  {label}: {cost.seconds:.1f} s, {cost.processor_seconds:.1f} s of processor time, "
        f"peak {cost.megabytes:.0f} MB. {summary[0]}",
        flush=True,
    )
    return cost


def compare(ours: Cost, other: Cost) -> None:
    print(
        f"  Ratio: {other.seconds / ours.seconds:.2f} times as fast "
        f"({other.processor_seconds / ours.processor_seconds:.2f} by processor time), "
        f"in {ours.megabytes / other.megabytes:.2f} times the memory."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument(
        "--beside", type=Path, metavar="PATH_TO_corrigenda", help="another program to compare with"
    )
    options = parser.parse_args()
    programs = {"This program": CORRIGENDA} | ({"Beside": options.beside} if options.beside else {})
    steps = [
        (f"Adopting {options.rows:,} rows", 0, ["--adopt"]),
        ("Importing them again, one in a hundred edited", 100, []),
    ]
    with tempfile.TemporaryDirectory() as folder:
        # Run as root, the database belongs to another user, who must be able to reach it.
        Path(folder).chmod(0o755)
        installations = [
            (label, program, install(program, Path(folder, f"home-{nth}")))
            for nth, (label, program) in enumerate(programs.items())
        ]
        table = Path(folder, "table.csv")
        for title, edited_every, flags in steps:
            write_table(table, options.rows, edited_every=edited_every)
            print(title, flush=True)
            arguments = ["import", "large", table, "--as", "lena", *flags]
            costs = [
                measure(label, [program, *arguments], environment)
                for label, program, environment in installations
            ]
            if options.beside:
                compare(*costs)


if __name__ == "__main__":
    main()
