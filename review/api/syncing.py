"""The routes that `corrigenda sync` calls. Their docstrings are the API reference."""

import pydantic
from ninja import File, Router, UploadedFile

from memory.actions.sync_source import sync_source
from memory.errors import TooLarge
from memory.reads import sources
from memory.syncing.corrections import Correction
from memory.syncing.deliveries import Delivery
from memory.syncing.following import Followed
from review.api.door import Request
from review.operations import problems
from review.operations.bounding import failing_fast
from review.operations.replies import Reply

router = Router(tags=["Keeping a repository in step"])

_DELIVERY = failing_fast(Delivery)
# More than a true delivery of the largest size has. Each takes memory once it is parsed.
MOST_VALUES = 3_000_000


class FollowedSources(Reply):
    items: list[Followed]


class Corrections(Reply):
    items: list[Correction]


class SyncedChange(Reply):
    outcome: str
    """`applied`, `pending` or `withdrawn`."""
    proposal: int
    kind: str
    commit: str
    file: str
    line: int
    batch: int | None
    note: str
    """Why it waits although the assistant is reviewed in git."""


class SyncReport(Reply):
    is_granted: bool
    changes: list[SyncedChange]
    notices: list[str]


@router.get("/{slug}/sources", response=FollowedSources)
def list_sources(request: Request, slug: str, name: str = "") -> FollowedSources:
    """The imported sources, each with its last commit. With `name`, that one, even if it is new."""
    caller = request.auth
    found = [sources.followed_source(caller, name)] if name else sources.followed_sources(caller)
    return FollowedSources(items=found)


@router.get("/{slug}/corrections", response=Corrections)
def list_corrections(request: Request, slug: str, name: str) -> Corrections:
    """What the files of the source `name` still say wrongly, and the entries that they lack."""
    return Corrections(items=sources.corrections(request.auth, name))


@router.post("/{slug}/syncs", response=SyncReport)
def sync(request: Request, slug: str, file: File[UploadedFile]) -> SyncReport:
    """Take in some commits of a repository. `corrigenda sync` makes the file, and sends it.

    409 with the code `synced_meanwhile` if another sync has moved the source on.
    """
    data = file.read()
    if sum(map(data.count, b",[{")) > MOST_VALUES:
        raise TooLarge(f"A delivery holds at most {MOST_VALUES:,} values.", field="file")
    try:
        delivery = _DELIVERY.validate_json(data)
    except pydantic.ValidationError as error:
        raise problems.Misshapen(error.errors(include_input=False)) from None
    synced = sync_source(request.auth, delivery)
    changes = [SyncedChange(**change._asdict()) for change in synced.changes]
    return SyncReport(is_granted=synced.is_granted, changes=changes, notices=synced.notices)
