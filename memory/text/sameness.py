"""When two texts are the same: ignoring case, spacing, Unicode form and closing punctuation."""

import functools
import hashlib
import hmac
import re
import unicodedata

from memory.text.unicode14 import KNOWN_RUN

SOURCE_CHANGES = "its source changes"

# Version 1 is a stored format, and is frozen: `normalise`, the characters below, `key_of` and
# `fingerprint` can never change. Ledgers hold fingerprints, imports keep digests, and replay works
# out `subject_key` and `ends_key` afresh, so any change would make intact entries look altered.
# A new rule needs a new function and version, and look-ups under both.
VERSION = 1

# Characters that take no room, and so could make a retired statement look new.
INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2060-\u2065"
    "\u206a-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0100-\U000e01ef]"
)
UNSPACED_SCRIPTS = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_SPACE_BY_UNSPACED = re.compile(f"(?<=[{UNSPACED_SCRIPTS}]) | (?=[{UNSPACED_SCRIPTS}])")
# The other kinds of space have been folded by then.
_SPACES = re.compile("[\t-\r\x1c- \x85\u1680\u2028\u2029]+")
_CLOSING = " .,;:!?。、؟۔।"


@functools.lru_cache(maxsize=256)
def normalise(text: str) -> str:
    if text.isascii():
        text = " ".join(text.lower().split())
    else:
        # Unicode never changes how a character folds once it has it, but each Python knows more
        # of them. So those that came after Unicode 14 are left as they are.
        folded = KNOWN_RUN.sub(_fold, INVISIBLE.sub("", text))
        text = _SPACE_BY_UNSPACED.sub("", _SPACES.sub(" ", folded).strip(" "))
    return text.rstrip(_CLOSING) or text


def _fold(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", run[0]).casefold())


def same(one: str, other: str) -> bool:
    return normalise(one) == normalise(other)


def key_of(text: str) -> str:
    """A short stand-in for a subject or an ending condition, to index and compare."""
    return hashlib.sha256(normalise(text).encode()).hexdigest()[:32] if text else ""


def fingerprint(key: bytes, statement: str) -> str:
    """Outlives erasure. Keyed, so that a ledger's reader cannot test guesses against it."""
    return f"{VERSION}:{hmac.digest(key, normalise(statement).encode(), 'sha256').hex()[:32]}"
