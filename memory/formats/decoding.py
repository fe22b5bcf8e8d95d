"""Bytes to text, whichever program saved them."""

import codecs
import re

import chardet

from memory.errors import Empty, Invalid
from memory.formats.records import File

# What office programs and editors save. Each rarer one would cost right guesses on short files.
_GUESSED = (
    "utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 "
    "cp1257 cp850 cp866 cp874 cp932 cp949 iso8859-1 iso8859-2 koi8-r mac-roman gb18030 big5hkscs "
    "euc_jis_2004"
)
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def decode(file: File) -> str:
    """The file's text, with `\\n` for every line ending. Binary and empty files are refused."""
    name = encoding_of(file)
    try:
        text = file.data.decode(name).lstrip("\ufeff").removesuffix("\x1a") if name else "\0"
    except UnicodeError as error:
        line = file.data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise Invalid(
            f"{file.path}, line {line}: the text is cut off, damaged or not all in {name}. "
            "Save the file again as UTF-8, or name its encoding.",
            field="encoding",
        ) from None
    except (LookupError, ValueError):
        raise Invalid(f"{name!r} is not an encoding. Try cp1252.", field="encoding") from None
    # Almost any bytes pass for UTF-16, but only real text has a space or a line break in it.
    by_chance = b"\0" in file.data and bool(text) and not re.search(r"\s", text)
    if by_chance or "\0" in text or len(_CONTROL.findall(text)) > 2 + len(text) / 100:
        raise Invalid(f"{file.path} is a binary file, not text.")
    if not text.strip():
        raise Empty(f"{file.path} is empty.")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(file: File) -> str | None:
    """The encoding that was named, or else UTF-8, or else chardet's guess. None: it is binary."""
    if file.encoding or _is_utf8(file.data):
        return file.encoding or "utf-8"
    if file.usual_encoding and b"\0" not in file.data:
        return file.usual_encoding
    return chardet.detect(
        file.data,
        max_bytes=len(file.data),
        include_encodings=_GUESSED.split(),
        prefer_superset=False,
        compat_names=False,
    )["encoding"]


def is_unusual(encoding: str) -> bool:
    return not codecs.lookup(encoding).name.startswith("utf-8")


def _is_utf8(data: bytes) -> bool:
    """Also if it is damaged: a guess would garble every accent for the sake of one stray byte."""
    valid = data.decode(errors="ignore")
    whole = len(valid) - len(valid.encode("ascii", "ignore"))
    return b"\0" not in data and len(data) - len(valid.encode()) <= whole
