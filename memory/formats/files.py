"""A file, a folder or a zip, as the list of files that readers take."""

import io
import os
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from lzma import LZMAError
from pathlib import Path

from memory.errors import Invalid, TooLarge
from memory.formats import context, selection
from memory.formats.records import File
from memory.limits import LIMITS, MEGABYTE

ZIP_ERRORS = (
    zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, ValueError, RuntimeError,
    OverflowError,
)  # fmt: skip
UNWANTED = "not a file that this import reads"


@dataclass(frozen=True, slots=True)
class Unread(File):
    """A file or a whole folder that was left unread. It has no data, and is only reported."""

    why: str = UNWANTED


@dataclass(frozen=True, slots=True)
class _Member:
    """A file that has been seen and not yet read. `read` takes the most bytes to return."""

    read: Callable[[int], bytes]
    # For a symbolic link: where it leads, relative to the folder.
    target: str | None = None


def from_path(path: Path, *, format: str | None = None) -> list[File]:
    """The files at `path`. In a folder, `format` says which kind of file is wanted."""
    try:
        if path.is_dir():
            return _gather(dict(_walk(path.resolve())), format, path.resolve().name)
        if path.is_symlink() and not path.resolve().is_relative_to(_home(path)):
            raise Invalid(f"{path.name} is a link that leads outside its folder.")
        files = from_upload(path.name, _read(path, LIMITS.import_bytes + 1), format=format)
        return _with_pointed_files(files[0], path.parent) if len(files) == 1 else files
    except OSError as error:
        raise Invalid(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def from_upload(name: str, data: bytes, *, format: str | None = None) -> list[File]:
    name = name.replace("\\", "/").rpartition("/")[2] or "upload"
    if len(data) > LIMITS.import_bytes:
        raise too_large(name)
    if not (data.startswith(b"PK\x03\x04") or name.lower().endswith(".zip")):
        return [File(name, data)]
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if is_workbook(archive):
                return [File(name, data)]
            return _gather(_zip_members(archive, name), format, name)
    except ZIP_ERRORS:
        raise Invalid(f"{name} cannot be unpacked: it is cut off, damaged or encrypted.") from None


def source_name(path: Path) -> str:
    """The path inside its git repository, or else the file's or folder's own name."""
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    repository = _repository(path)
    if repository is None or repository == path:
        return path.name
    return path.relative_to(repository).as_posix()


def is_workbook(archive: zipfile.ZipFile) -> bool:
    names = set(archive.namelist())
    return "xl/workbook.xml" in names or {"mimetype", "content.xml"} <= names


def too_large(name: str) -> TooLarge:
    limit = LIMITS.import_bytes
    size = f"{limit // MEGABYTE} MB" if limit % MEGABYTE == 0 else f"{limit:,} bytes"
    return TooLarge(f"{name} takes the import past its limit of {size} unpacked.")


def _repository(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def _home(link: Path) -> Path:
    folder = link.parent.resolve()
    return _repository(folder) or folder


def _read(path: Path, most: int) -> bytes:
    with path.open("rb") as stream:
        return stream.read(most)


def _walk(root: Path) -> Iterator[tuple[str, _Member | None]]:
    """Every name under `root`, with None for what cannot be read as a file."""
    for folder, subfolders, names in os.walk(root):
        for name in [*subfolders, *names]:
            path = Path(folder, name)
            relative = path.relative_to(root).as_posix()
            if name in selection.UNVISITED or (path.is_symlink() and path.is_dir()):
                yield relative + "/" * path.is_dir(), None
            elif path.is_symlink():
                target = Path(os.path.relpath(os.path.realpath(path), root)).as_posix()
                yield relative, _Member(partial(_read, path), target)
            elif not path.is_dir():
                yield relative, _Member(partial(_read, path)) if path.is_file() else None
        subfolders[:] = [name for name in subfolders if name not in selection.UNVISITED]


def _zip_members(archive: zipfile.ZipFile, name: str) -> dict[str, _Member | None]:
    def read(info: zipfile.ZipInfo, most: int) -> bytes:
        # zipfile inflates bzip2 and LZMA without bound, whatever size is asked for.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Invalid(f"{name} uses an unusual compression. Zip it with the default one.")
        if info.file_size >= most:
            raise too_large(f"{name}: {info.filename}")
        with archive.open(info) as stream:
            return stream.read(most)

    infos = _zip_paths(archive, name)
    members: dict[str, _Member | None] = {}
    for path, info in infos.items():
        folders = path.split("/")[:-1]
        if unvisited := [i for i, folder in enumerate(folders) if folder in selection.UNVISITED]:
            members["/".join(folders[: unvisited[0] + 1]) + "/"] = None
        elif stat.S_ISLNK(info.external_attr >> 16):
            target = _beside(path, read(info, 4096).decode(errors="replace"))
            members[path] = _Member(partial(read, infos.get(target, info)), target)
        else:
            members[path] = _Member(partial(read, info))
    return members


def _zip_paths(archive: zipfile.ZipFile, name: str) -> dict[str, zipfile.ZipInfo]:
    """The zip's files, under the paths that they would have in the folder that was zipped."""
    infos = {}
    for info in archive.infolist():
        written = _zip_name(info).replace("\\", "/")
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


def _gather(listing: dict[str, _Member | None], format: str | None, name: str) -> list[File]:
    members = {path: member for path, member in sorted(listing.items()) if member}
    if not members:
        raise Invalid(f"{name} holds no files.")
    chosen, wanted = selection.choose(members, format)
    # Real files come first, so that it is the link that is reported as a duplicate.
    wanted.sort(key=lambda path: members[path].target is not None)
    files: dict[str, File] = {}
    read: set[str] = set()
    room = LIMITS.import_bytes
    for path in wanted:
        if path in files:
            continue
        real = members[path].target or path
        if real not in members or members[real].target:
            files[path] = Unread(path, b"", why="a link that leads to no file inside the folder")
        elif real in read:
            files[path] = Unread(path, b"", why=f"a link to {real}, which is imported")
        else:
            files[path] = File(path, members[path].read(room + 1))
            read.add(real)
            room -= len(files[path].data)
            if room < 0:
                raise too_large(path)
            if chosen == "context":
                wanted.extend(found for found in _pointers(files[path]) if found in members)
    found = [*files.values(), *_unread(set(listing) - set(files), set(files))]
    return sorted((_printable(file) for file in found), key=lambda file: file.path)


def _printable(file: File) -> File:
    """A name that is not UTF-8 arrives with surrogates, which no database or report can hold."""
    path = file.path.encode(errors="replace").decode()
    if isinstance(file, Unread):
        return Unread(path, b"", why=file.why.encode(errors="replace").decode())
    return File(path, file.data)


def _unread(paths: set[str], read: set[str]) -> list[File]:
    """One item for each of `paths`, or for its outermost folder in which nothing was read."""
    visited = {folder for path in read for folder in _folders(path)}
    outermost = {next((f for f in _folders(path) if f not in visited), path) for path in paths}
    return [Unread(path, b"") for path in outermost]


def _folders(path: str) -> Iterator[str]:
    return (path[: slash.end()] for slash in re.finditer("/", path))


def _beside(path: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))


def _pointers(file: File, *, alone: bool = False) -> list[str]:
    """The files named as in `@AGENTS.md`; with `alone`, only if that is all the file says."""
    try:
        paths, only_points = context.included_paths(file)
    except Invalid:
        return []
    return paths if only_points or not alone else []


def _with_pointed_files(file: File, folder: Path) -> list[File]:
    files = {file.path: file}
    room = LIMITS.import_bytes - len(file.data)
    waiting = _pointers(file, alone=True) if len(file.data) < 4096 else []
    for name in waiting:
        path = folder / name
        inside = os.path.realpath(path).startswith(f"{folder.resolve()}{os.sep}")
        if name not in files and inside and path.is_file():
            files[name] = File(name, _read(path, room + 1))
            room -= len(files[name].data)
            if room < 0:
                raise too_large(name)
            waiting += _pointers(files[name], alone=True)
    return list(files.values())
