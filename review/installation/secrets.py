"""The two secrets of an installation. Each comes from the environment, else from the home."""

import os
from dataclasses import dataclass
from secrets import token_urlsafe

from review.installation.errors import SetupError
from review.installation.home import Home

SHORTEST = 32


@dataclass(frozen=True)
class Secret:
    variable: str
    file: str

    @property
    def from_environment(self) -> str:
        return os.environ.get(self.variable, "")

    def read(self, home: Home) -> str:
        """The secret, or "" where none has been made yet."""
        value = self.from_environment or home.read(self.file)
        if value and len(value) < SHORTEST:
            where = self.variable if self.from_environment else home.path / self.file
            raise SetupError(f"The secret in {where} must have at least {SHORTEST} characters.")
        return value

    def read_or_make(self, home: Home) -> str:
        if not self.read(home):
            with home.locked("secrets"):
                if not self.read(home):
                    home.write(self.file, token_urlsafe(48))
        return self.read(home)


# Signs sessions and links. Losing it signs everyone out.
SECRET_KEY = Secret("CORRIGENDA_SECRET_KEY", "secret-key")
# Encrypts the ledger's private keys. Without it nothing more can be written.
KEY_SECRET = Secret("CORRIGENDA_KEY_SECRET", "key-secret")
