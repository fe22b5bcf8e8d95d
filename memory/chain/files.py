"""An exported ledger: a header line, a line per event, and a checkpoint. Needs no database."""

import json
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

from memory.chain import checkpoints
from memory.chain.checker import Broken, Chain
from memory.chain.checkpoints import Checkpoint
from memory.chain.envelope import Link, canonical
from memory.errors import Invalid, Tampered
from memory.limits import LIMITS, MEGABYTE

FORMAT = "corrigenda-ledger"
VERSION = 1
HEADER = canonical({"format": FORMAT, "v": VERSION}) + "\n"
LONGEST_ENVELOPE = 4 * MEGABYTE

_compact = json.JSONEncoder(separators=(",", ":")).encode
# Parsing a long line of nested values would take many times its size in memory.
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_FLAT = re.compile(rb"\s*\{(?:\s*%s\s*:\s*(?:%s|null)\s*[,}]){4}\s*" % (_STRING, _STRING))


def line_of(link: Link) -> str:
    return _compact(link._asdict()) + "\n"


def longest_line() -> int:
    """Room for the largest episode or entry, with every character escaped."""
    return 8 * LIMITS.episode_bytes + 12 * LIMITS.text * (2 * LIMITS.links + 20) + LONGEST_ENVELOPE


def verify_file(
    file: IO[bytes], checkpoint: Checkpoint | None = None, advance: Callable[[int], object] = int
) -> Chain:
    """The chain in an export, or `Tampered` naming the first bad place."""
    _require_header(_parsed(file.readline(checkpoints.LARGEST)))
    chain = Chain(checkpoint)
    lines = _lines(file, advance)
    for line in lines:
        value = _parsed(line)
        if isinstance(value, dict) and "format" in value:
            _require_end(chain, Checkpoint.of(value))
            if any(rest.strip() for rest in lines):
                raise Tampered(f"The file goes on after its end, at event {chain.seq}.")
            chain.finish()
            return chain
        if value is None and not line.endswith(b"\n"):
            break
        chain.add(_link(value, chain.seq + 1))
    raise Tampered(f"The file is cut off after event {chain.seq}: its closing line is missing.")


def _lines(file: IO[bytes], advance: Callable[[int], object]) -> Iterator[bytes]:
    longest, number = longest_line(), 1
    while line := file.readline(longest + 1):
        number += 1
        if len(line) > longest:
            raise Tampered(
                f"Line {number} is over {longest:,} bytes, which is more than any event takes. "
                "If the server has higher limits, set the same CORRIGENDA_LIMIT_ variables here."
            )
        advance(len(line))
        yield line


def _parsed(line: bytes) -> Any:
    if len(line) > MEGABYTE and not _FLAT.fullmatch(line):
        return None
    try:
        return json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None


def _require_header(header: Any) -> None:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise Invalid("That file does not begin as `corrigenda export --format ledger` begins one.")
    if header != {"format": FORMAT, "v": VERSION}:
        raise Invalid("The export has a version that this release cannot read.")


def _link(value: Any, seq: int) -> Link:
    if isinstance(value, dict) and value.keys() == set(Link._fields):
        link = Link(**value)
        types = (str, str, str | None, str | None)
        if all(map(isinstance, link, types)) and len(link.envelope) <= LONGEST_ENVELOPE:
            return link
    raise Broken(seq, f"cannot be read: line {seq + 1} is not an event")


def _require_end(chain: Chain, end: Checkpoint) -> None:
    if end.seq > chain.seq:
        raise Broken(chain.seq + 1, f"is missing: the closing line names event {end.seq}")
    if (end.ledger, end.root, end.seq, end.hash) != (
        chain.ledger,
        chain.root,
        chain.seq,
        chain.hash,
    ):
        raise Broken(chain.seq, "is not the one that the closing line names")
