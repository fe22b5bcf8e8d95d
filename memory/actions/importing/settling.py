"""Reading a source under the choices that it remembers."""

from collections.abc import Callable, Collection, Sequence

from memory.actions.importing import upgrading
from memory.formats.choices import NONE, Choices
from memory.formats.records import File, Reading
from memory.models.imports import ImportedSource
from memory.text import globs


def read(
    source: ImportedSource | None,
    files: Sequence[File],
    given: Choices,
    reader: Callable[[Choices], Reading],
) -> tuple[Reading, Choices]:
    """What the files say, and the choices that applied. A new source has only those `given`."""
    if source is None:
        remembered = NONE
    elif source.choices is None:
        remembered = upgrading.kept_choices(source, files, lambda kept: reader(kept | given))
    else:
        remembered = Choices(**source.choices)
    choices = remembered | given
    reading = reader(choices)
    if source:
        reading.records = upgrading.as_first_cut(source, reading)
    return reading, choices


def unused(given: Choices, files: Sequence[File], status_words: Collection[str]) -> str:
    """A choice that applies to nothing is most likely misspelt."""
    words = [word for word in given.statuses if word and word not in status_words]
    patterns = [p for p in given.paths if not any(globs.matches(p, file.path) for file in files)]
    return " ".join(
        [
            *(f"No record has the status “{word}”." for word in words),
            *(f"No file matches “{pattern}”." for pattern in patterns),
        ]
    )
