"""What mem0's `get_all` returns: one entry for each memory."""

import datetime
from typing import Any

from memory.errors import Invalid
from memory.formats import bounds, dates, jsontext, statuses
from memory.formats.choices import NONE, Choices
from memory.formats.jsontext import as_text
from memory.formats.records import Reading, Record, Skipped
from memory.text.contexts import CONTEXT_SEPARATOR

_DEFAULT_TOP_K = 20
_NAMES = "user_id agent_id run_id actor_id created_at updated_at expiration_date lifecycle_state"
_FIELDS = {name.replace("_", ""): name for name in _NAMES.split()} | {
    "owner": "user_id",
    "expiresat": "expiration_date",
    "replacedby": "replaced_by",
    "supersededby": "replaced_by",
}
_STATES = {"merged": "superseded", "deleted": "retracted", "archived": "retracted"}


def recognises(first: dict[str, Any]) -> bool:
    """Whether a file's first JSON object is mem0's."""
    return "statement" not in first and bool({"results", "memories", "memory"} & first.keys())


def read(path: str, text: str, choices: Choices) -> Reading:
    reading = Reading("mem0")
    memories: list[tuple[int, object]] = []
    found: dict[str, Any] = {}
    for line, found in jsontext.objects(path, text):
        listed = found.get("results", found.get("memories"))
        memories += [(0, item) for item in listed] if isinstance(listed, list) else [(line, found)]
        if found.get("relations"):
            reading.skipped.append(Skipped(path, "its graph relations, which are not statements"))
    _notice_cut_off(reading, path, len(memories), found)
    for number, (line, memory) in enumerate(memories, 1):
        if not isinstance(memory, dict) or not isinstance(memory.get("memory"), str):
            raise Invalid(f'{path}: item {number} has no "memory" text, as mem0 would give it.')
        if not memory["memory"].strip():
            reading.skipped.append(Skipped(path, f"memory {number} is empty"))
            continue
        record = _record(path, line, number, plain := _in_one_shape(memory), choices)
        record.replaced_by = _lines(plain.get("replaced_by"))
        if plain != memory:
            record.formerly = (_record(path, line, number, memory, NONE),)
        bounds.add(reading, record)
    refs = {record.ref for record in reading.records}
    for record in reading.records:
        # `get_all` is paged and filtered, so the other memory may well be absent.
        for link, verb in (("derived_from", "derives from"), ("replaced_by", "is replaced by")):
            for missing in sorted(set(getattr(record, link)) - refs):
                record.remark(f"It {verb} {missing}, which is not in this file.")
            setattr(record, link, tuple(ref for ref in getattr(record, link) if ref in refs))
    return reading


def _notice_cut_off(reading: Reading, path: str, held: int, last_page: dict[str, Any]) -> None:
    total = last_page.get("count")
    is_short = isinstance(total, int) and total > held
    if is_short or last_page.get("next"):
        reading.is_partial = True
        how_many = f"{held:,} of {total:,}" if is_short else f"the first {held:,}"
        reading.notice = f"{path} is cut off: it holds only {how_many} memories. Save every page."
    elif held == _DEFAULT_TOP_K and total is None:
        reading.notice = (
            f"{path} may be cut off: {held} memories is all that get_all returns without top_k."
        )
    if reading.notice:
        reading.skipped.append(Skipped(path, reading.notice))


def _in_one_shape(memory: dict[str, Any]) -> dict[str, Any]:
    """As the Python library gives it. Others write `userId`, or keep fields in `metadata`."""
    metadata = given if isinstance(given := memory.get("metadata"), dict) else {}
    plain = dict(memory)
    for key, value in [*memory.items(), *metadata.items()]:
        name = _FIELDS.get(key.lower().replace("_", ""))
        if name and value and not plain.get(name):
            plain[name] = value
    state = as_text(plain.get("lifecycle_state")).lower()
    if plain.get("replaced_by") or state not in ("", "active"):
        plain["status"] = "superseded" if plain.get("replaced_by") else _STATES.get(state, state)
    return plain


def _record(path: str, line: int, number: int, memory: dict[str, Any], choices: Choices) -> Record:
    metadata = dict(given) if isinstance(given := memory.get("metadata"), dict) else {}
    # A memory such as "Prefers tea" means nothing without whose it is.
    scopes = (f"{name} {as_text(memory.get(f'{name}_id'))}" for name in ("user", "agent", "run"))
    record = Record(
        ref=as_text(memory.get("id")) or str(number),
        key=as_text(memory.get("id")),
        statement=memory["memory"].strip(),
        file=path,
        line=line,
        context=CONTEXT_SEPARATOR.join(scope for scope in scopes if not scope.endswith(" ")),
        author=as_text(memory.get("actor_id")),
        reason=as_text(metadata.pop("reason", None)),
        sources=_lines(metadata.pop("source", None)),
        tags=_lines(memory.get("categories")),
        derived_from=_lines(metadata.pop("derived_from", None)),
    )
    record.date = _day(record, memory.get("updated_at") or memory.get("created_at"))
    if day := _day(record, memory.get("expiration_date")):
        record.ends = ("date", day.isoformat())
    elif memory.get("expiration_date"):
        record.status = "pending"
    if written := as_text(memory.get("status") or metadata.get("status")):
        record.status_word, status = statuses.of_cell(written, choices.statuses)
        record.status = status or "pending"
        record.remark("" if status else statuses.doubt(written))
    if metadata:
        record.remark(f"Its metadata: {as_text(metadata)}")
    return record


def _day(record: Record, value: object) -> datetime.date | None:
    written = dates.parse(text := as_text(value))
    day = written.under(None) if written else None
    record.remark(dates.unread(text) if text and not day else "")
    return day


def _lines(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, as_text(value).split("\n"))))
