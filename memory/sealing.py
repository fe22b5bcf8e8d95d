"""Encrypts what must not be readable from the database alone."""

import base64
import functools
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings

from memory.errors import Refusal

SEAL_PREFIX = "1:"

NONCE_BYTES = 12


class WrongSecret(Refusal):
    code = "wrong_key_secret"


def seal(secret: bytes) -> str:
    nonce = os.urandom(NONCE_BYTES)
    box = nonce + _cipher(settings.CORRIGENDA_KEY_SECRET).encrypt(nonce, secret, None)
    return SEAL_PREFIX + base64.b64encode(box).decode()


def unseal(sealed: str) -> bytes:
    box = base64.b64decode(sealed.removeprefix(SEAL_PREFIX))
    cipher = _cipher(settings.CORRIGENDA_KEY_SECRET)
    try:
        return cipher.decrypt(box[:NONCE_BYTES], box[NONCE_BYTES:], None)
    except InvalidTag:
        raise WrongSecret(
            "The key secret does not open this database's signing keys. "
            "Put back the secret that the database was made with (CORRIGENDA_KEY_SECRET)."
        ) from None


@functools.cache
def _cipher(secret: str) -> AESGCM:
    return AESGCM(HKDF(SHA256(), 32, salt=None, info=b"corrigenda keys").derive(secret.encode()))
