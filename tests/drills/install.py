"""Installs Corrigenda outside the checkout, and runs a correction through it."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.drills import team
from tests.support.server import Installation

CHECKOUT = Path(__file__).resolve().parents[2]


def uv(*arguments, cwd):
    subprocess.run(["uv", "--quiet", *arguments], cwd=cwd, check=True)


def install(folder, *, from_git):
    """Gives the path of the installed script."""
    if from_git:
        head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=CHECKOUT, text=True)
        package = f"git+{CHECKOUT.as_uri()}@{head.strip()}"
    else:
        uv("build", "--out-dir", folder / "dist", cwd=CHECKOUT)
        (package,) = (folder / "dist").glob("*.whl")
    uv("venv", "--python", sys.executable, "venv", cwd=folder)
    uv("pip", "install", "--python", "venv/bin/python", package, cwd=folder)
    return folder / "venv/bin/corrigenda"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install the last commit, not a wheel")
    from_git = parser.parse_args().git
    with tempfile.TemporaryDirectory() as name:
        program = install(Path(name), from_git=from_git)
        with Installation(Path(name, "empty"), program=program) as installation:
            # A user's own files must not be taken for ours, or for Python's.
            for decoy in ("memory.py", "review.py", "random.py"):
                (installation.folder / decoy).write_text("raise SystemExit('shadowed')")
            installation.start()
            token = team.found(installation)
            lead = team.Lead(installation.url).sign_in()
            team.correct_once(team.Assistant(installation.url, token), lead)
            history = lead.get(f"/p/{team.SLUG}/history/").raise_for_status().text
            assert "<del>24</del><ins>2</ins> hours" in history
            files = team.static_files(history)
            assert any(".css" in file for file in files)
            for file in files:
                lead.get(file).raise_for_status()
            installation.run("verify", team.SLUG)
            assert installation.stop() == 0
    print(f"It installs, serves {len(files)} static files, runs a correction and verifies it.")


if __name__ == "__main__":
    main()
