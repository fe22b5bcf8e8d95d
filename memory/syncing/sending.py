"""What a source has yet to hear, cut into deliveries."""

import base64
from collections.abc import Iterator, Sequence

from memory.checkout import Repository
from memory.limits import MEGABYTE
from memory.syncing.deliveries import TRAIL, Delivery, Landing
from memory.syncing.following import Followed, Whereabouts
from memory.syncing.history import BranchHistory

# A delivery holds the project's lock, and is what a sync that is cut off has to send again.
LANDINGS_AT_ONCE = 20
# Counting each commit's files anew, as the server reads them.
BYTES_AT_ONCE = 2 * MEGABYTE


class Sender:
    def __init__(
        self,
        repository: Repository,
        source: Followed,
        position: Whereabouts,
        *,
        within: Sequence[str] = (),
        force: bool = False,
        dry_run: bool = False,
    ) -> None:
        self.repository, self.source, self.position = repository, source, position
        self.within, self.force, self.dry_run = within, force, dry_run
        # Without a grant, or after a sync that had none, there is no going commit by commit.
        is_in_step = source.reviewed == position.shared and not position.is_rewritten
        self.is_stepwise = source.is_granted and (source.replays or is_in_step)
        self.history = BranchHistory(
            repository, self._start(), position.head, within, source.choices
        )

    def deliveries(self) -> Iterator[Delivery]:
        """Each follows on from the one before, so stop at the first that is refused."""
        after = self.source.commit
        if not self.is_stepwise:
            landing = self.history.net()
            if landing is None and self._start() != after:
                landing = self.history.as_it_stands()
            if landing or after != self.position.head:
                yield self._delivery(after, self.position.head, [landing] if landing else [])
            return
        held: list[Landing] = []
        reached = after
        for id, landing in self.history.landings():
            if self._is_full(held):
                yield self._delivery(after, reached, held, is_last=False)
                after, held = reached, []
            held.append(landing)
            reached = id
        if held or after != self.position.head:
            yield self._delivery(after, self.position.head, held)

    def _start(self) -> str | None:
        source, shared = self.source, self.position.shared
        if not source.is_granted:
            return shared
        if source.replays or not shared or not self.repository.find(source.reviewed or "-"):
            return None
        return self.repository.merge_base(source.reviewed, shared)

    def _is_full(self, landings: list[Landing]) -> bool:
        if self.dry_run:
            return False  # It leaves nothing for a second delivery to follow on from.
        blobs = self._blobs(landings)
        size = sum(len(blobs[id]) for landing in landings for id in landing.snapshot.files.values())
        return len(landings) >= LANDINGS_AT_ONCE or size >= BYTES_AT_ONCE

    def _blobs(self, landings: list[Landing]) -> dict[str, bytes]:
        ids = {id for landing in landings for id in landing.snapshot.files.values()}
        return {id: self.history.tree.blob(id) or b"" for id in sorted(ids)}

    def _delivery(
        self, after: str, reached: str, landings: list[Landing], *, is_last: bool = True
    ) -> Delivery:
        trail = self.repository.log(reached, options=["--first-parent", f"--max-count={TRAIL}"])
        blobs = self._blobs(landings)
        return Delivery(
            name=self.source.name,
            branch=self.position.branch,
            address=self.history.address,
            after=after,
            trail=[commit.id for commit in trail],
            committed_at=trail[0].committed_at,
            landings=landings,
            blobs={id: base64.b64encode(data).decode() for id, data in blobs.items()},
            is_last=is_last,
            is_rewritten=self.position.is_rewritten,
            is_partial=bool(self.within),
            force=self.force,
            dry_run=self.dry_run,
        )
