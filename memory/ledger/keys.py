"""Private keys, stored encrypted under a secret that is not in the database."""

from typing import NamedTuple

from django.db.models import QuerySet
from nacl.signing import SigningKey

from memory.errors import Tampered
from memory.models import Head, Key, PrivateKey, Project
from memory.models.numbered import row_id
from memory.sealing import seal, unseal


class Signer(NamedTuple):
    public: str
    private: SigningKey

    @classmethod
    def of(cls, seed: bytes) -> "Signer":
        private = SigningKey(seed)
        return cls(bytes(private.verify_key).hex(), private)

    @classmethod
    def generate(cls) -> "Signer":
        return cls.of(bytes(SigningKey.generate()))

    def sign(self, signed: str) -> str:
        return self.private.sign(signed.encode()).signature.hex()

    def store(self, project: Project, number: int) -> None:
        sealed = seal(bytes(self.private))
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
        signer = Signer.of(unseal(sealed)) if sealed else None
        # One event signed with the wrong key would break the chain for ever.
        if signer is None or signer.public != public:
            raise Tampered(f"The private half of key {number} is missing, or is another key's.")
        return signer
    return None


def check_secret() -> None:
    if head := Head.objects.first():
        unseal(head.sealed_fingerprint_key)
