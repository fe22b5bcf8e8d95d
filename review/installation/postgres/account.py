"""PostgreSQL refuses to run as root, so root runs it as the owner of its data folder."""

import os
import pwd
from contextlib import suppress
from pathlib import Path
from typing import Any

from review.installation.errors import SetupError
from review.installation.home import is_root


def hand_over(folder: Path) -> None:
    """Gives a data folder that is root's to an unprivileged account."""
    if is_root() and folder.stat().st_uid == 0:
        account = _unprivileged()
        for path in [*folder.rglob("*"), folder]:
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)


def run_as_owner(folder: Path) -> dict[str, Any]:
    """Arguments for `subprocess`."""
    if not is_root():
        return {"cwd": "/"}
    status = folder.stat()
    return {"cwd": "/", "user": status.st_uid, "group": status.st_gid, "extra_groups": []}


def _unprivileged() -> pwd.struct_passwd:
    for name in ("postgres", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise SetupError("PostgreSQL will not run as root, and there is no user postgres or nobody.")
