"""What mem0's `get_all` returns: one entry for each memory."""

from typing import Any

from memory.errors import Invalid
from memory.formats import bounds, dates, jsontext, statuses
from memory.formats.jsontext import as_text
from memory.formats.records import Reading, Record, Skipped
from memory.text.contexts import CONTEXT_SEPARATOR


def recognises(first: dict[str, Any]) -> bool:
    """Whether a file's first JSON object is mem0's."""
    return "statement" not in first and bool({"results", "memories", "memory"} & first.keys())


def read(path: str, text: str) -> Reading:
    reading = Reading("mem0")
    memories: list[tuple[int, object]] = []
    for line, found in jsontext.objects(path, text):
        listed = found.get("results", found.get("memories"))
        memories += [(0, item) for item in listed] if isinstance(listed, list) else [(line, found)]
        if found.get("relations"):
            reading.skipped.append(Skipped(path, "its graph relations, which are not statements"))
    for number, (line, memory) in enumerate(memories, 1):
        if not isinstance(memory, dict) or not isinstance(memory.get("memory"), str):
            raise Invalid(f'{path}: item {number} has no "memory" text, as mem0 would give it.')
        if memory["memory"].strip():
            bounds.add(reading, _record(path, line, number, memory))
        else:
            reading.skipped.append(Skipped(path, f"memory {number} is empty"))
    refs = {record.ref for record in reading.records}
    for record in reading.records:
        # `get_all` is paged and filtered, so a premise may well be absent.
        for missing in sorted(set(record.derived_from) - refs):
            bounds.note(record, f"It derives from {missing}, which is not in this file.")
        record.derived_from = tuple(ref for ref in record.derived_from if ref in refs)
    return reading


def _record(path: str, line: int, number: int, memory: dict[str, Any]) -> Record:
    metadata = dict(given) if isinstance(given := memory.get("metadata"), dict) else {}
    # A memory such as "Prefers tea" means nothing without whose it is.
    scopes = (f"{name} {as_text(memory.get(f'{name}_id'))}" for name in ("user", "agent", "run"))
    written = dates.parse(as_text(memory.get("updated_at") or memory.get("created_at")))
    expires = dates.parse(as_text(memory.get("expiration_date")))
    record = Record(
        ref=as_text(memory.get("id")) or str(number),
        key=as_text(memory.get("id")),
        statement=memory["memory"].strip(),
        file=path,
        line=line,
        context=CONTEXT_SEPARATOR.join(scope for scope in scopes if not scope.endswith(" ")),
        date=written.under(None) if written else None,
        author=as_text(memory.get("actor_id")),
        reason=as_text(metadata.pop("reason", None)),
        sources=_lines(metadata.pop("source", None)),
        tags=_lines(memory.get("categories")),
        derived_from=_lines(metadata.pop("derived_from", None)),
    )
    if expires and (day := expires.under(None)):
        record.ends = ("date", day.isoformat())
    if status := as_text(memory.get("status") or metadata.get("status")):
        record.status = statuses.read(status) or "pending"
    if metadata:
        bounds.note(record, f"Its metadata: {as_text(metadata)}")
    return record


def _lines(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, as_text(value).split("\n"))))
