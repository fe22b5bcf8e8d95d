"""Private keys, stored encrypted under a secret that is not in the database."""

from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db.models import QuerySet

from memory.errors import Tampered
from memory.models import Head, Key, PrivateKey, Project
from memory.models.numbered import row_id
from memory.sealing import seal, unseal


class Signer(NamedTuple):
    public: str
    private: Ed25519PrivateKey

    @classmethod
    def of(cls, private: Ed25519PrivateKey) -> "Signer":
        return cls(private.public_key().public_bytes_raw().hex(), private)

    @classmethod
    def generate(cls) -> "Signer":
        return cls.of(Ed25519PrivateKey.generate())

    def sign(self, signed: str) -> str:
        return self.private.sign(signed.encode()).hex()

    def store(self, project: Project, number: int) -> None:
        sealed = seal(self.private.private_bytes_raw())
        PrivateKey.objects.create(key_id=row_id(project.pk, number), sealed=sealed)


def actor_signer(project: Project, actor: int) -> Signer | None:
    """None once the actor's key has been revoked."""
    return _signer(Key.objects.filter(actor=row_id(project.pk, actor), revoked_at=None))


def root_signer(project: Project) -> Signer:
    if signer := _signer(Key.objects.numbered(project, [Key.ROOT_NUMBER])):
        return signer
    raise Tampered("The project's root key is missing. Run `corrigenda verify`.")


def _signer(keys: QuerySet[Key]) -> Signer | None:
    for number, public, sealed in keys.values_list("number", "public", "privatekey__sealed"):
        signer = Signer.of(Ed25519PrivateKey.from_private_bytes(unseal(sealed))) if sealed else None
        # One event signed with the wrong key would break the chain for ever.
        if signer is None or signer.public != public:
            raise Tampered(f"The private half of key {number} is missing, or is another key's.")
        return signer
    return None


def check_secret() -> None:
    if head := Head.objects.first():
        unseal(head.sealed_fingerprint_key)
