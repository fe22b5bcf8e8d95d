"""Which project a checkout belongs to, and the token for it.

An address and its token always come from one place: the environment, or else the user's own
settings. No file in the checkout is read, so nobody who can commit can send a token elsewhere.
"""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import platformdirs

from memory.checkout import Repository
from memory.errors import Invalid, NotFound
from review.client.files import replace_file

_ADDRESS = re.compile(r"(https?://[\w.:\[\]-]+)/p/([a-z0-9_-]+)(?:[/?#].*)?", re.ASCII)


class NotLinked(NotFound):
    code = "not_linked"


@dataclass(frozen=True)
class ProjectLink:
    server: str
    slug: str
    token: str = field(repr=False)
    # The name that the user gave this repository's source, if they gave one.
    source: str = ""

    @classmethod
    def to(cls, address: str, token: str, source: str = "") -> Self:
        if not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise Invalid("That is no token. Make one on the project's Assistants page.")
        return cls(*split(address), token, source)

    @property
    def address(self) -> str:
        return f"{self.server}/p/{self.slug}/"


def split(address: str) -> tuple[str, str]:
    """The server and the slug. The address of any page of the project will do."""
    if found := _ADDRESS.fullmatch(address.strip()):
        return found[1], found[2]
    raise Invalid("A project's address looks like https://memory.example.com/p/orchard/.")


def from_environment() -> ProjectLink | None:
    address, token = os.environ.get("CORRIGENDA_PROJECT"), os.environ.get("CORRIGENDA_TOKEN")
    if address and token:
        return ProjectLink.to(address, token, os.environ.get("CORRIGENDA_SOURCE", ""))
    return None


def find(repository: Repository) -> ProjectLink | None:
    if link := from_environment():
        return link
    address, kept = os.environ.get("CORRIGENDA_PROJECT"), _kept(_file(repository))
    if address and (kept is None or (kept.server, kept.slug) != split(address)):
        raise NotLinked("CORRIGENDA_PROJECT is set, but CORRIGENDA_TOKEN is empty.")
    return kept


def require(repository: Repository) -> ProjectLink:
    if link := find(repository):
        return link
    raise NotLinked(
        "This checkout is linked to no project. Run `corrigenda link PROJECT_URL`, "
        "or set both CORRIGENDA_PROJECT and CORRIGENDA_TOKEN."
    )


def keep(repository: Repository, link: ProjectLink) -> Path:
    file = _file(repository)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_file(file, json.dumps(asdict(link)))
    return file


def _file(repository: Repository) -> Path:
    """One for a clone and all its work trees."""
    clone = (repository.root / repository.text("rev-parse", "--git-common-dir")).resolve()
    name = hashlib.sha256(os.fsencode(clone)).hexdigest()[:32]
    return platformdirs.user_config_path("corrigenda-client") / f"{name}.json"


def _kept(file: Path) -> ProjectLink | None:
    try:
        return ProjectLink(**json.loads(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, TypeError):
        raise Invalid(f"{file} is damaged. Run `corrigenda link` again.") from None
