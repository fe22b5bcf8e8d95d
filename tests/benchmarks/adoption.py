"""Time and peak memory of `corrigenda import` on a large table, in a fresh installation.

uv run python -m tests.benchmarks.adoption [--rows 100000]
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

from tests.benchmarks.corpus import statements

CORRIGENDA = Path(sys.executable).with_name("corrigenda")
# ru_maxrss counts bytes on macOS, and kilobytes on Linux.
RSS_PER_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024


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


def measure(label, arguments, environment):
    started = time.monotonic()
    process = subprocess.Popen([CORRIGENDA, *arguments], env=environment, stdout=subprocess.PIPE)
    summary = [line for line in process.stdout.read().decode().splitlines() if "(csv)" in line]
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    print(
        f"{label}: {time.monotonic() - started:.0f} s, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of it the command's own CPU, "
        f"peak {usage.ru_maxrss / RSS_PER_MEGABYTE:.0f} MB. {summary[0]}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        # Run as root, the database belongs to another user, who must be able to reach it.
        Path(folder).chmod(0o755)
        environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        environment["CORRIGENDA_HOME"] = f"{folder}/home"
        for setup in ("user add lena --password-stdin", "project add large --lead lena"):
            subprocess.run(
                [CORRIGENDA, *setup.split()],
                env=environment,
                input=b"a long enough password",
                stdout=subprocess.DEVNULL,
                check=True,
            )
        table = Path(folder, "table.csv")
        command = ["import", "large", table, "--as", "lena"]
        write_table(table, rows)
        measure(f"Adopting {rows:,} rows", [*command, "--adopt"], environment)
        write_table(table, rows, edited_every=100)
        measure("Importing them again, one in a hundred edited", command, environment)


if __name__ == "__main__":
    main()
