"""The bytes that are signed, hashed and committed to. docs/ledger-format.md describes them."""

import datetime
import functools
import hashlib
import json
from typing import Any, NamedTuple, get_type_hints

import rfc8785
from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

VERSION = 1
NO_HASH = "0" * 64
SALT_BYTES = 16


class Envelope(NamedTuple):
    v: int
    ledger: str
    seq: int
    prev: str
    recorded: str
    effective: str | None
    type: str
    actor: int
    door: str
    key: str
    subject: str
    data: dict[str, Any]
    commitment: str | None

    @classmethod
    def parse(cls, signed: str) -> "Envelope":
        """Raises ValueError for anything but an envelope's fields, each of its type."""
        try:
            envelope = cls(**json.loads(signed))
        except (TypeError, RecursionError) as error:
            raise ValueError("not an envelope") from error
        if not all(map(isinstance, envelope, _FIELD_TYPES)):
            raise ValueError("not an envelope")
        return envelope

    def spelled(self) -> str:
        """The one way to write this envelope, and so the bytes that are signed."""
        return spell(self._asdict())

    @property
    def number(self) -> int:
        """The number in the subject: 12 for `entry:12`."""
        return int(self.subject.partition(":")[2])


_FIELD_TYPES = tuple((get_type_hints(Envelope) | {"data": dict}).values())
# Envelopes and texts have ASCII names and no fractions. For those this is RFC 8785, and faster.
spell = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


class Link(NamedTuple):
    """One event as it is stored and exported. `salt` and `text` are None once erased."""

    envelope: str
    signature: str
    salt: str | None
    text: str | None


def canonical(value: Any) -> str:
    return rfc8785.dumps(value).decode()


def timestamp(moment: datetime.datetime) -> str:
    return _spelled_utc(moment.astimezone(datetime.UTC))


@functools.lru_cache(maxsize=64)
def _spelled_utc(moment: datetime.datetime) -> str:
    return moment.isoformat(timespec="microseconds").removesuffix("+00:00") + "Z"


def digest(signed: str) -> str:
    return hashlib.sha256(signed.encode()).hexdigest()


def commit(salt: str, text: str) -> str:
    return hashlib.sha256(_from_hex(salt) + text.encode()).hexdigest()


def is_committed(commitment: str | None, salt: str | None, text: str) -> bool:
    try:
        # The fixed length keeps the start of a text from being moved into its salt.
        return salt is not None and len(salt) == 2 * SALT_BYTES and commit(salt, text) == commitment
    except ValueError:
        return False


def is_signed(public: str, signed: str, signature: str) -> bool:
    """By libsodium, which takes half the time of the OpenSSL in `cryptography`."""
    try:
        VerifyKey(_from_hex(public)).verify(signed.encode(), _from_hex(signature))
    except (BadSignatureError, ValueError):
        return False
    return True


def _from_hex(digits: str) -> bytes:
    """Stricter than `bytes.fromhex`, which would let spaces and capitals in unnoticed."""
    value = bytes.fromhex(digits)
    if value.hex() != digits:
        raise ValueError("not lower-case hexadecimal")
    return value
