"""Small git repositories, built commit by commit."""

import os
import subprocess
from pathlib import Path

# The machine's own settings and identity must not reach a test.
ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Checkout:
    def __init__(self, folder: Path):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments, author="Ada Lovelace", at=None) -> str:
        identity = {"NAME": author, "EMAIL": f"{author.split()[0].lower()}@example.org"}
        identity |= {"DATE": at} if at else {}
        people = {f"GIT_{r}_{k}": v for r in ("AUTHOR", "COMMITTER") for k, v in identity.items()}
        return subprocess.run(
            ["git", *arguments],
            cwd=self.folder,
            env=os.environ | ALONE | people,
            check=True,
            capture_output=True,
            text=True,
        ).stdout.strip()

    def write(self, files: dict[str, str | bytes | None]) -> None:
        """None deletes a file."""
        for path, content in files.items():
            file = self.folder / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change things", **who) -> str:
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message, **who)
        return self.git("rev-parse", "HEAD")

    def clone(self, folder: Path, *options) -> "Checkout":
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "--quiet", *options, self.folder.as_uri(), str(folder))
        return Checkout(folder)
