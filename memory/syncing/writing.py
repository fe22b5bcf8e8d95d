"""Carrying the record's corrections out on a checkout's files."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from memory.checkout import Repository
from memory.errors import Invalid
from memory.formats.choices import NONE, Choices
from memory.formats.context.editing import Editor
from memory.formats.matching import ALIKE_ANYWHERE, wording
from memory.formats.records import File, Record
from memory.syncing.corrections import Correction
from memory.syncing.snapshots import Tree

BOTH_SIDES = "it was changed both here and in the record"
UNWRITABLE = "no layout of the new words would be read back as the same statement"


class Attempt(NamedTuple):
    correction: Correction
    line: int
    # Empty if it was carried out.
    hindrance: str = ""


@dataclass
class Rewriting:
    """What writing would do. Corrections that the files have already are left out."""

    outcomes: list[Attempt] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)

    @property
    def made(self) -> list[Attempt]:
        return [outcome for outcome in self.outcomes if not outcome.hindrance]

    def save(self) -> None:
        for path, data in self.files.items():
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as new:
                new.write(data)
            shutil.copymode(path, new.name)
            Path(new.name).replace(path)


def rewriting(
    repository: Repository, corrections: Sequence[Correction], choices: Choices = NONE
) -> Rewriting:
    """The checkout says which files may be written. The server's word is not enough."""
    result = Rewriting()
    by_file = defaultdict(list)
    for correction in corrections:
        by_file[correction.file].append(correction)
    tree = Tree(repository, repository.tree(repository.resolve("HEAD")) if by_file else {}, choices)
    for name, wanted in by_file.items():
        try:
            path = _writable(repository, tree, name)
            before = result.files.get(path) or path.read_bytes()
            editor = Editor(File(name, before, usual_encoding=choices.encoding))
        except Invalid as fault:
            result.outcomes += [Attempt(each, each.line, fault.message) for each in wanted]
            continue
        result.outcomes += sorted(_edit(editor, wanted), key=lambda outcome: outcome.line)
        if editor.data != before:
            result.files[path] = editor.data
    return result


def _writable(repository: Repository, tree: Tree, name: str) -> Path:
    if name in tree.snapshot.decisions:
        raise Invalid("a decision record is amended by hand, or superseded by a new one")
    if name not in tree.snapshot.context:
        raise Invalid("it is not a context file of this commit")
    # Only the links that are committed are followed: one made since could lead anywhere.
    path = repository.root.resolve() / tree.real(name)
    if Path(os.path.realpath(path)) != path or not path.is_file():
        raise Invalid("it is missing from the checkout, or has become a link")
    return path


def _edit(editor: Editor, corrections: Sequence[Correction]) -> list[Attempt]:
    records, outcomes, found = editor.records, [], []
    for correction in corrections:
        if not correction.says:
            continue
        record = _find(records, correction)
        if record and not correction.hindrance:
            found.append((record, correction))
        elif record:
            outcomes.append(Attempt(correction, record.line, correction.hindrance))
        elif not _is_done(records, correction):
            outcomes.append(Attempt(correction, correction.line, BOTH_SIDES))
    # From the bottom up, so that an edit moves no line that is still to be edited.
    for record, correction in sorted(found, key=lambda pair: -pair[0].line):
        now = next((r for r in editor.records if _is_at(r, record)), None)
        is_made = now and editor.replace(now, correction.should_say)
        outcomes.append(Attempt(correction, record.line, "" if is_made else UNWRITABLE))
    for correction in corrections:
        if not correction.says and not _is_done(editor.records, correction):
            line = editor.add(correction.should_say[0], correction.heading)
            outcomes.append(Attempt(correction, line or 1, "" if line else UNWRITABLE))
    return outcomes


def _is_at(record: Record, other: Record) -> bool:
    return (record.line, record.statement) == (other.line, other.statement)


def _find(records: Sequence[Record], correction: Correction) -> Record | None:
    """The same words may stand twice in a file, as two entries of which only one was corrected."""
    words = wording(correction.says)
    alike = [record for record in records if wording(record.statement) == words]
    in_context = [record for record in alike if record.context == correction.context]
    if len(alike) != correction.among:
        return next(iter(in_context), None)
    is_another = not in_context and correction.should_say and _is_done(records, correction)
    return None if is_another else alike[correction.nth]


def _is_done(records: Sequence[Record], correction: Correction) -> bool:
    if correction.should_say:
        said = {wording(record.statement) for record in records}
        return said.issuperset(map(wording, correction.should_say))
    # It is gone, unless a rewording of it stands in its place.
    there = (record.statement for record in records if record.line == correction.line)
    return all(fuzz.ratio(correction.says, statement) < ALIKE_ANYWHERE for statement in there)
