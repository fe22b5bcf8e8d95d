"""Bytes to text, whichever program saved them."""

import codecs
import re
import unicodedata

from charset_normalizer import from_bytes

from memory.errors import Invalid
from memory.formats.records import File

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# Most common first: on a tie, the earlier one wins.
_LATIN = ("cp1252", "cp1250", "mac_roman", "cp850", "cp1254")
_OTHER_SCRIPTS = [
    "cp1251", "koi8_r", "cp932", "euc_jp", "gb18030", "big5", "cp949",
    "cp1253", "cp1255", "cp1256", "cp874",
]  # fmt: skip
# The letters beyond ASCII that one language uses. A right guess stays within few of these.
_ALPHABETS = (
    "àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áàâãçéêíóôõú", "àèéìòù", "åäöæøé", "áðéíóúýþæö",
    "ąćęłńóśźż", "áčďéěíňóřšťúůýžľô", "áéíóöőúüű", "ăâîşţ", "čćđšž", "çğıi̇öşüâ",
)  # fmt: skip
_PUNCTUATION = "\xa0–—‘’‚“”„«»…•·€£¥§©®™°±×µ¿¡²³½¼ºª"
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE = 65_536


def decode(file: File) -> str:
    """The file's text, with `\\n` for every line ending. Binary and empty files are refused."""
    text = _text(file).lstrip("\ufeff").removesuffix("\x1a")
    sample = text[:_SAMPLE]
    if "\x00" in text or len(_CONTROL.findall(sample)) > 2 + len(sample) / 100:
        raise Invalid(f"{file.path} is a binary file, not text.")
    if not text or text.isspace():
        raise Invalid(f"{file.path} is empty.")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def _text(file: File) -> str:
    marked = next((encoding for mark, encoding in _MARKS if file.data.startswith(mark)), None)
    encoding = marked or _unmarked_utf16(file.data)
    try:
        return file.data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if not encoding and b"\x00" in file.data:
            raise Invalid(f"{file.path} is a binary file, not text.") from None
        if not encoding and not _is_damaged_utf8(error) and (text := _legacy(file.data)):
            return text
        line = file.data[: error.start].decode(encoding or "utf-8", "replace").count("\n") + 1
        raise Invalid(
            f"{file.path}, line {line}: the text is cut off, damaged or in mixed encodings. "
            "Save the file again as UTF-8."
        ) from None


def _unmarked_utf16(data: bytes) -> str | None:
    """Spaces, digits and line ends put zero bytes on one side of UTF-16's pairs."""
    even, odd = data[0:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
    if max(even, odd) * 40 < min(len(data), _SAMPLE):
        return None
    if odd > 4 * even:
        return "utf-16-le"
    return "utf-16-be" if even > 4 * odd else None


def _is_damaged_utf8(error: UnicodeDecodeError) -> bool:
    """Legacy text seldom holds valid UTF-8 sequences, so many of them mean damage instead."""
    text = error.object.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    whole = len(text) - len(text.encode("ascii", "ignore")) - broken
    return whole >= broken


def _legacy(data: bytes) -> str | None:
    lines = (line for line in data.splitlines() if not line.isascii())
    sample = b"\n".join(line[:2000] for line, _ in zip(lines, range(200), strict=False))
    for encoding in _candidates(sample):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None


def _candidates(sample: bytes) -> list[str]:
    """Latin text has an accent here and there. Other scripts fill whole words with high bytes."""
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    latin = sorted(_LATIN, key=lambda encoding: _oddities(sample.decode(encoding, "replace")))
    if sum(run for run in runs if run > 2) * 3 <= sum(runs):
        return latin
    guesses = from_bytes(sample, cp_isolation=_OTHER_SCRIPTS)
    return [guess.encoding for guess in guesses] + latin


def _oddities(text: str) -> float:
    """How unlike real writing a decoding looks."""
    letters = [c.lower()[0] for c in text if not c.isascii() and c not in _PUNCTUATION]
    foreign = min(sum(c not in alphabet for c in letters) for alphabet in _ALPHABETS)
    unknown = sum(not any(c in alphabet for alphabet in _ALPHABETS) for c in letters)
    misplaced = sum(
        _is_misplaced(*found) for found in re.findall(r"(?=(\w)([^\0-\x7f])(.?))", text)
    )
    return foreign / 2 + unknown + misplaced + 10 * text.count("\ufffd")


def _is_misplaced(before: str, character: str, after: str) -> bool:
    if character.isupper():
        return before.islower()
    is_sign = unicodedata.category(character)[0] in "PSN" and character not in "’–—·…"
    return is_sign and before.isalpha() and after.isalpha()
