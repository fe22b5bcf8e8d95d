"""The backup file: a zip of `manifest.json` and, for each table, its rows as COPY's text.

COPY's text is the same in every version of PostgreSQL, and needs no pg_dump. The tables
themselves are not in the file: the manifest names the migrations that make them.
"""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from memory.errors import Invalid
from memory.limits import MEGABYTE

FORMAT = "corrigenda-backup"
VERSION = 1
MANIFEST = "manifest.json"
# zipfile takes a flipped bit for encryption, an unknown method, or a place before the file.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


class DumpedTable(BaseModel):
    name: str
    columns: list[str]
    last_ids: dict[str, int]
    size: int
    sha256: str


class Manifest(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    release: str
    made_at: datetime
    secret_key: str
    key_secret: str
    migrations: list[tuple[str, str]]
    tables: list[DumpedTable]


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def add_rows(self, table: str, chunks: Iterable[bytes]) -> tuple[int, str]:
        """Gives the size and the digest of what was written."""
        size, digest = 0, hashlib.sha256()
        with self.archive.open(_member(table), "w", force_zip64=True) as member:
            for chunk in chunks:
                size += member.write(chunk)
                digest.update(chunk)
        return size, digest.hexdigest()

    def add_manifest(self, manifest: Manifest) -> None:
        self.archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))


class Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        document = json.loads(archive.read(MANIFEST))
        if not isinstance(document, dict) or document["format"] != FORMAT:
            raise ValueError("not our manifest")
        if document["version"] != VERSION:
            raise Invalid(
                f"This backup has format version {document['version']}, which only a later "
                "release can read. Upgrade, then restore it."
            )
        self.manifest = Manifest.model_validate(document)

    def rows(self, table: DumpedTable) -> Iterator[bytes]:
        with self.archive.open(_member(table.name)) as member:
            while chunk := member.read(MEGABYTE):
                yield chunk

    def check(self) -> None:
        for table in self.manifest.tables:
            digest = hashlib.sha256()
            for chunk in self.rows(table):
                digest.update(chunk)
            if digest.hexdigest() != table.sha256:
                raise ValueError("digests differ")


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        yield Writer(archive)


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    """Reads the whole file once before yielding, so that damage is found before any change."""
    with path.open("rb") as file:
        try:
            reader = Reader(zipfile.ZipFile(file))
            reader.check()
        except DAMAGE as error:
            raise Invalid(
                f"{path} is damaged, cut short or not a backup. Nothing was restored."
            ) from error
        yield reader


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            Reader(archive)
    except DAMAGE:
        return False
    return True


def counted(chunks: Iterable[bytes], advance: Callable[[int], object]) -> Iterator[bytes]:
    for chunk in chunks:
        advance(len(chunk))
        yield chunk


def _member(table: str) -> str:
    return f"tables/{table}.tsv"
