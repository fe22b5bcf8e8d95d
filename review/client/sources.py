"""Asking the server which source a checkout is."""

import datetime
from typing import Any

from memory.checkout import Repository
from memory.formats.choices import Choices
from memory.syncing.following import Followed, name_for
from review.client.server import Server


def source_of(repository: Repository, server: Server) -> Followed:
    name = server.link.source or name_for(repository, _sources(server))
    return _sources(server, name)[0]


def _sources(server: Server, name: str | None = None) -> list[Followed]:
    return [_followed(fields) for fields in server.get("sources", name=name)["items"]]


def _followed(fields: dict[str, Any]) -> Followed:
    at = fields["committed_at"]
    known = {name: fields[name] for name in Followed.__annotations__}
    known["committed_at"] = at and datetime.datetime.fromisoformat(at)
    known["choices"] = Choices(*(fields["choices"][name] for name in Choices.__annotations__))
    return Followed(**known)
