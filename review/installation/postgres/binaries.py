"""Finds PostgreSQL's programs on this machine, or fetches conda-forge's build of them."""

import asyncio
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from review.installation.errors import SetupError, first_line
from review.installation.home import Home, is_root

OLDEST = 15
FETCHED = 18
USUAL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)


def find(major: int | None, run_as: dict) -> Path:
    """A folder of programs that `run_as` can run, of version `major` if one is given."""
    choice = os.environ.get("CORRIGENDA_POSTGRES") or "auto"
    if choice == "conda-forge":
        return _fetched(major or FETCHED)
    if choice in ("auto", "installed"):
        folders = _installed_folders()
    elif Path(choice).expanduser().is_dir():
        folders = iter([Path(choice).expanduser().resolve()])
    else:
        raise SetupError(
            "CORRIGENDA_POSTGRES must be auto, installed, conda-forge or a folder of "
            f"PostgreSQL's programs, not {choice!r}."
        )
    for folder in folders:
        found = _usable_version(folder, run_as)
        if found and major in (None, found):
            return folder
    if choice == "auto":
        return _fetched(major or FETCHED)
    wanted = f"{major}, which made this database," if major else f"{OLDEST} or later"
    raise SetupError(
        f"CORRIGENDA_POSTGRES is {choice}, but no PostgreSQL {wanted} can be run from there."
    )


def _installed_folders() -> Iterator[Path]:
    for folder in os.get_exec_path():
        if os.access(program := Path(folder, "postgres"), os.X_OK):
            yield program.resolve().parent
    for pattern in USUAL_FOLDERS:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _usable_version(folder: Path, run_as: dict) -> int | None:
    try:
        answer = subprocess.check_output(
            [folder / "postgres", "--version"], text=True, stderr=subprocess.DEVNULL, **run_as
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    number = re.search(r"\) (\d+)", answer)
    major = int(number[1]) if number else 0
    return major if major >= OLDEST else None


def _fetched(major: int) -> Path:
    # Outside the home: the account that root runs PostgreSQL as cannot look in there.
    cache = (
        Path("/var/cache/corrigenda") if is_root() else platformdirs.user_cache_path("corrigenda")
    )
    prefix = cache / f"postgresql-{major}"
    finished = prefix / ".finished"
    if not finished.exists():
        umask = os.umask(0o022)
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with Home(cache).locked("fetch"):
                if not finished.exists():
                    _fetch(major, prefix)
                    finished.touch()
        finally:
            os.umask(umask)
    return prefix / "bin"


def _fetch(major: int, prefix: Path) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {major}.*", "pgvector"],
            gateway=rattler.Gateway(cache_dir=prefix.parent / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=prefix.parent / "packages", show_progress=sys.stderr.isatty()
        )

    print(f"Fetching PostgreSQL {major} from conda-forge into {prefix}, once.", file=sys.stderr)
    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors have no common base
        raise SetupError(
            f"PostgreSQL {major} could not be fetched from conda-forge ({first_line(error)}). "
            "Install it with your package manager, or set DATABASE_URL."
        ) from error
