"""Real entries, and model-labelled questions about them.

Each row of questions.tsv names its answers and asks for them twice: once in the entry's own terms,
once in other words. An answer is a file, with the lines (or a table's ids) of the entries in it
that will do. Every third row is held out, and is not for tuning.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memory.formats import files, readers
from memory.formats.records import File, Record
from memory.search import Indexable

KINDS = ("direct", "paraphrase")


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    answers: frozenset[int]
    held_out: bool


def load(data: Path) -> tuple[list[Indexable], list[Question]]:
    """All the sources go into one record, so each is noise for the others' questions."""
    documents = []
    numbers: dict[tuple[str, str], int] = {}
    for number, (file, place, record) in enumerate(_records(data), 1):
        documents.append(Indexable(number, record.statement, record.context))
        numbers[file.relative_to(data).as_posix(), place] = number
    with Path(__file__).with_name("questions.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    questions = []
    for at, row in enumerate(rows):
        file, _, places = row["answers"].partition("#")
        answers = frozenset(numbers[file, place] for place in places.split(","))
        questions += [Question(row[kind], kind, answers, at % 3 == 2) for kind in KINDS]
    return documents, questions


def _records(data: Path) -> Iterator[tuple[Path, str, Record]]:
    for path in sorted((data / "context").rglob("*.md*")):
        if "edits" not in path.parts and not path.name.startswith("claude"):
            name = "AGENTS.md" if path.name.startswith("agents") else path.name
            reading = readers.read([File(name, path.read_bytes())], format="context")
            # The questions name single bullets, also where a list is imported as one statement.
            pieces = [piece for record in reading.records for piece in record.pieces]
            for record in sorted([*pieces, *reading.dropped], key=lambda piece: piece.line):
                yield path, str(record.line), record
    for folder in sorted(data.glob("adr/*/records")):
        for record in readers.read(files.from_path(folder), format="adr").records:
            yield folder / record.file, "", record
    for record in readers.read(files.from_path(data / "peps.csv")).records:
        yield data / "peps.csv", record.ref, record
