"""Owners of paths and tags, and how the queue's query tells what they own."""

import re
from collections.abc import Iterable, Iterator

from memory.gate.talking import writers
from memory.models import Membership, Owner
from memory.reads.reading import Read
from memory.text import globs
from memory.text.contexts import CONTEXT_SEPARATOR

# What an entry or a proposal is about, as one text: a line for each path, and each tag after a tab.
LINES = f"""concat_ws(E'\\n',
    replace(split_part(context, '{CONTEXT_SEPARATOR}', 1), ',', E'\\n'),
    (SELECT string_agg(cited ->> 'locator', E'\\n') FROM jsonb_array_elements(sources) cited),
    place ->> 'file',
    E'\\t' || array_to_string(tags, E'\\n\\t'))"""


def owners(read: Read) -> list[Owner]:
    """Without those whose path or tag was erased."""
    named = Owner.objects.of(read.project).filter(is_active=True).exclude(path="", tag="")
    return read.intact(named.select_related("actor").order_by("path", "tag", "pk"))


def possible_owners(read: Read) -> list[Membership]:
    return list(writers(read.project))


def pattern_for(owned: Iterable[Owner]) -> str:
    """One regular expression for PostgreSQL, which finds any of these in `LINES`."""
    choices = [choice for owner in owned for choice in _choices(owner)]
    return f"(?in)^(?:{'|'.join(choices)})" if choices else ""


def _choices(owner: Owner) -> Iterator[str]:
    if owner.tag:
        yield rf"\t{re.escape(owner.tag)}$"
    for written in globs.listed(owner.path):
        # As in .gitignore: a folder covers what is in it, and a bare name is found at any depth.
        start = r" *\.?/?" if "/" in written.rstrip("/") else r" *(?:[^\t]*/)?"
        for pattern in globs.split(written):
            yield start + "".join(_steps(pattern)) + "(?:$|[/:#])"


def _steps(pattern: str) -> Iterator[str]:
    wild = {"**/": "(?:.*/)?", "*": "[^/\\t]*", "?": "[^/\\t]"}
    stem = re.sub(r"(?:/|/\*\*)+$", "", pattern)
    return (wild.get(step) or re.escape(step) for step in re.findall(r"\*\*/|.", stem))
