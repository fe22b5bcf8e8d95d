"""Adopting a checkout on the server with its whole past, as a first sync under a grant would."""

from collections.abc import Callable
from pathlib import Path

from memory.actions.import_source import require_adopter
from memory.actions.sync_source import Synced, sync_source
from memory.checkout import Repository
from memory.errors import Invalid, WrongState
from memory.gate import grants
from memory.models.imports import ImportedSource
from memory.permissions import Caller
from memory.syncing.following import position
from memory.syncing.sending import Sender


def adopt_history(
    caller: Caller,
    path: Path,
    *,
    name: str,
    dry_run: bool = False,
    progress: Callable[[int], object] = lambda commits: None,
) -> Synced:
    """`path` is a checkout, or a file or folder in one. A replay that was cut off goes on."""
    require_adopter(caller)
    source = grants.followed(caller, ImportedSource.named(caller.project, name), adopt=True)
    if not source.is_granted:
        raise WrongState(
            f"{name} already has entries here, so its past cannot be replayed. "
            "Import it without --history, or keep it in step with `corrigenda sync`."
        )
    whole = Synced(is_granted=True)
    with Repository(path if path.is_dir() else path.parent) as repository:
        within = _within(repository, path)
        sender = Sender(
            repository, source, position(repository, source), within=within, dry_run=dry_run
        )
        for delivery in sender.deliveries():
            if not (delivery.landings or delivery.after):
                raise Invalid(f"No commit has a context file or a decision record at {path}.")
            synced = sync_source(caller, delivery, adopt=True)
            whole.changes += synced.changes
            whole.notices += synced.notices
            progress(len(delivery.landings))
    return whole


def _within(repository: Repository, path: Path) -> list[str]:
    """Nothing for the whole checkout. For a file, every name that it has had."""
    inside = path.resolve().relative_to(repository.root.resolve()).as_posix()
    if path.is_dir():
        return [] if inside == "." else [inside]
    options = ("--follow", "--name-only", "-z", "--format=")
    names = repository.text("log", *options, "--", f":(literal){inside}").split("\0")
    return sorted({inside, *(name.strip("\n") for name in names)} - {""})
