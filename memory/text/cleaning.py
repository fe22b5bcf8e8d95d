"""What you see is what you accept: the rules that every piece of free text passes."""

import re
import unicodedata

from memory.errors import Invalid, TooLarge
from memory.limits import LIMITS
from memory.text.credentials import refuse_credentials, without_credentials
from memory.text.sameness import INVISIBLE

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# The flags of England, Scotland and Wales are spelled in tag characters, which elsewhere hide text.
_FLAGS = [
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
]
_IN_A_FLAG = "|".join(f"(?<={flag[:n]}){flag[n:]}" for flag in _FLAGS for n in range(2, 8))
DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_FORBIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
    f"(?!{_IN_A_FLAG})"
)
# What a page must show as a badge. Episodes are verbatim, so they may hold forbidden ones too.
HIDDEN = re.compile(f"(?!\r){_FORBIDDEN.pattern}|{INVISIBLE.pattern}|[\u2028\u2029]")


def clean(text: str, field: str, *, required: bool = False, limit: int | None = None) -> str:
    """The text as it will be stored: trimmed, with plain newlines."""
    if not text and not required:
        return ""
    text = text.replace("\r\n", "\n")
    limit = limit or LIMITS.text
    if len(text.strip()) > limit:
        raise Invalid(
            f"The {_label(field)} has {len(text.strip()):,} characters; the limit is {limit:,}.",
            field=field,
            code="too_long",
        )
    _refuse_characters(_FORBIDDEN, text, field)
    refuse_credentials(text, field)
    if required and not INVISIBLE.sub("", text).strip():
        raise Invalid(f"The {_label(field)} is required.", field=field, code="required")
    return text.strip()


def clean_line(text: str, field: str, *, required: bool = False, limit: int | None = None) -> str:
    return " ".join(clean(text, field, required=required, limit=limit).split())


def quotable(text: str) -> str:
    """A line of somebody's repository, made to pass: they cannot be asked to mend it first."""
    return without_credentials(_FORBIDDEN.sub("", text)).strip()[: LIMITS.text].rstrip()


def clean_query(text: str, field: str = "q", *, limit: int | None = None) -> str:
    """A query or a draft is only searched for, so most characters can pass."""
    what = _label(field) if limit else "query"
    limit = limit or LIMITS.query
    if len(text) > limit:
        raise Invalid(
            f"The {what} has {len(text):,} characters; the limit is {limit:,}.",
            field=field,
            code="too_long",
        )
    _refuse_characters(_UNSTORABLE, text, field)
    return text.strip()


def verbatim(text: str, field: str) -> str:
    """An episode's text, unchanged."""
    _refuse_characters(_UNSTORABLE, text, field)
    if len(text.encode()) > LIMITS.episode_bytes:
        raise TooLarge(f"An episode is limited to {LIMITS.episode_bytes:,} bytes.", field=field)
    if not text.strip():
        raise Invalid("The episode has no text.", field=field, code="required")
    refuse_credentials(text, field)
    return text


def describe(character: str) -> str:
    name = unicodedata.name(character, "").lower()
    return f"U+{ord(character):04X}" + (f" ({name})" if name else "")


def _refuse_characters(pattern: re.Pattern[str], text: str, field: str) -> None:
    if found := pattern.search(text):
        raise Invalid(
            f"The {_label(field)} has a hidden or control character, {describe(found[0])}, "
            f"at position {found.start() + 1}. Remove it.",
            field=field,
            code="forbidden_character",
        )


def _label(field: str) -> str:
    labels = {
        "q": "query",
        "says": "text of what the source says",
        "contradicted": "text of what is contradicted",
        "ends": "ending",
        "sources": "source",
        "tags": "tag",
    }
    return labels.get(field, field)
