"""A file, a folder or a zip, as the list of files that readers take."""

import io
import os
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from lzma import LZMAError
from pathlib import Path
from typing import IO

from memory.errors import Invalid, TooLarge
from memory.formats import context, selection
from memory.formats.records import File
from memory.limits import LIMITS, MEGABYTE

ZIP_ERRORS = (
    zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, ValueError, RuntimeError,
    OverflowError,
)  # fmt: skip
LONGEST_PATH = 1_024
DEEPEST_PATH = 64
MOST_ZIPPED = 200_000
# Starts each item of a zip's list of contents.
_ZIP_ITEM = b"PK\x01\x02"


class _Room:
    """What is left of the size limit. Only files that are read count towards it."""

    def __init__(self) -> None:
        self.left = LIMITS.import_bytes

    def file(self, path: str, opener: Callable[[], IO[bytes]], target: str = "") -> File:
        # A name that is not UTF-8 arrives with surrogates, which no database or report can hold.
        path, target = (name.encode(errors="replace").decode() for name in (path, target))
        return File(path, cache(partial(self._read, path, opener)), target=target)

    def _read(self, path: str, opener: Callable[[], IO[bytes]]) -> bytes:
        try:
            with opener() as stream:
                data = stream.read(self.left + 1)
        except ZIP_ERRORS as error:
            why = getattr(error, "strerror", None) or "it is cut off, damaged or encrypted"
            raise Invalid(f"{path} cannot be read: {why}.") from None
        self.left -= len(data)
        if self.left < 0:
            raise too_large(path)
        return data


def from_path(path: Path) -> list[File]:
    """A folder that is not entered is listed with a closing slash."""
    room = _Room()
    if os.path.isdir(path):
        return _listed(_walk(path.resolve(), room), path.resolve().name)
    if os.path.islink(path) and not Path(os.path.realpath(path)).is_relative_to(_home(path)):
        raise Invalid(f"{path.name} is a link that leads outside its folder.")
    named = room.file(path.name, partial(_open, path))
    files = from_upload(named.path, named.data)
    return (
        _with_pointed_files(named, path.parent, room) if files[0].content is named.data else files
    )


def from_upload(name: str, data: bytes) -> list[File]:
    name = name.replace("\\", "/").rpartition("/")[2] or "upload"
    if len(data) > LIMITS.import_bytes:
        raise too_large(name)
    if not (data.startswith(b"PK\x03\x04") or name.lower().endswith(".zip")):
        return [File(name, data)]
    if data.count(_ZIP_ITEM) > MOST_ZIPPED:
        raise TooLarge(f"{name} holds over {MOST_ZIPPED:,} files. Zip only those to import.")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = set(archive.namelist())
        is_workbook = "xl/workbook.xml" in parts or {"mimetype", "content.xml"} <= parts
        return [File(name, data)] if is_workbook else _listed(_unzipped(archive, name), name)
    except ZIP_ERRORS:
        raise Invalid(f"{name} cannot be unpacked: it is cut off, damaged or encrypted.") from None


def source_name(path: Path) -> str:
    """The path inside its git repository, or else the file's or folder's own name."""
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    repository = _repository(path)
    if repository is None or repository == path:
        return path.name
    return path.relative_to(repository).as_posix()


def too_large(name: str) -> TooLarge:
    limit = LIMITS.import_bytes
    size = f"{limit // MEGABYTE} MB" if limit % MEGABYTE == 0 else f"{limit:,} bytes"
    return TooLarge(f"{name} takes the import past its limit of {size} unpacked.")


def require_short(path: str) -> None:
    """The work on a path grows with the square of its depth."""
    if len(path) > LONGEST_PATH or path.count("/") > DEEPEST_PATH:
        raise TooLarge(
            f"The path that starts {path[:60]!r} is over the limit of {DEEPEST_PATH} folders "
            f"or {LONGEST_PATH:,} characters."
        )


def _repository(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def _home(link: Path) -> Path:
    folder = link.parent.resolve()
    return _repository(folder) or folder


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _listed(files: Iterator[File], name: str) -> list[File]:
    if listed := sorted(files, key=lambda file: file.path):
        return listed
    raise Invalid(f"{name} holds no files.")


def _walk(root: Path, room: _Room) -> Iterator[File]:
    for folder, subfolders, names in os.walk(root):
        for name in [*subfolders, *names]:
            path = Path(folder, name)
            relative, real = path.relative_to(root).as_posix(), os.path.realpath(path)
            target = os.path.relpath(real, root) if os.path.islink(path) else ""
            if name in subfolders and (target or name in selection.UNVISITED):
                yield room.file(f"{relative}/", io.BytesIO)
            elif target or os.path.isfile(path):
                yield room.file(relative, partial(_open, path), target.replace(os.sep, "/"))
        subfolders[:] = [name for name in subfolders if name not in selection.UNVISITED]


def _unzipped(archive: zipfile.ZipFile, name: str) -> Iterator[File]:
    def opened(info: zipfile.ZipInfo) -> IO[bytes]:
        # zipfile inflates bzip2 and LZMA without bound, whatever size is asked for.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Invalid(f"{name} uses an unusual compression. Zip it with the default one.")
        return archive.open(info)

    infos, room = _zip_paths(archive, name), _Room()
    for path, info in infos.items():
        target = ""
        if stat.S_ISLNK(info.external_attr >> 16):
            written = opened(info).read(4096).decode(errors="replace")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), written))
        yield room.file(path, partial(opened, infos.get(target, info)), target)


def _zip_paths(archive: zipfile.ZipFile, name: str) -> dict[str, zipfile.ZipInfo]:
    """The zip's files, under the paths that they would have in the folder that was zipped."""
    infos = {}
    for info in archive.infolist():
        written = _zip_name(info).replace("\\", "/")
        require_short(written)
        path = posixpath.normpath(written)
        if re.match(r"/|[A-Za-z]:/|\.\.(/|$)", path):
            raise Invalid(f"{name} holds {written!r}, which would unpack outside its folder.")
        if written.endswith("/") or re.search(r"(^|/)(__MACOSX/|\._|\.DS_Store$)", path):
            continue
        if path in infos:
            raise Invalid(f"{name} holds {path} twice.")
        infos[path] = info
    tops = {"".join(path.partition("/")[:2]) for path in infos}
    # A top folder such as .cursor is what makes its files context files.
    if len(tops) == 1 and (top := tops.pop()).endswith("/") and not top.startswith("."):
        return {path.removeprefix(top): info for path, info in infos.items()}
    return infos


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _with_pointed_files(named: File, folder: Path, room: _Room) -> list[File]:
    """With the files that it includes or links to, if they are in its repository or folder."""
    files, home = [named], _home(folder / named.path)
    seen = {named.path}
    for file in files:
        is_text = file is not named or selection.may_hold_rules(named.path)
        for name in context.points_to(file)[0] if is_text else ():
            path = Path(os.path.realpath(folder / name)) if "\0" not in name else folder
            inside = path.is_relative_to(home) and ".git" not in path.parts
            if name not in seen and inside and os.path.isfile(path):
                seen.add(name)
                files.append(replace(room.file(name, partial(_open, path)), is_brought_along=True))
    return files
