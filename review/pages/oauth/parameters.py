"""OAuth's parameters, checked for what the libraries that read them take for granted."""

import re
from collections.abc import Mapping

# RFC 6749 allows printable ASCII alone. A client's id may be parsed as an address.
_ANY = re.compile(r"[ -~]*")
_CLIENT_ID = re.compile(r"[\w.~:/%@+=-]*", re.ASCII)


def malformed(parameters: Mapping[str, object]) -> str | None:
    """Says what is wrong, if anything is."""
    for name, value in parameters.items():
        if not (_CLIENT_ID if name == "client_id" else _ANY).fullmatch(str(value)):
            return f"{name[:40]!a} has a character that OAuth does not allow."
    return None
