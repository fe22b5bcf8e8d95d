"""Where a client may have the browser sent back to, and how a person is told of it."""

import re
from typing import NamedTuple

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
# Any other scheme is taken to be an installed app's own, such as `cursor:`.
BROWSERS_OWN = ("about", "blob", "data", "file", "ftp", "javascript", "vbscript", "ws", "wss")
RULE = "A redirect address must be https, http on this computer, or an app's own."

# Printable ASCII with no user name and no backslash, so that every browser finds the same host.
_URI = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*):(?://(?P<host>[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?|(?=/[^/]))"
    r"(?:[/?][!$-\[\]-~]*)?",
    re.ASCII,
)


class Destination(NamedTuple):
    name: str
    # An app on the person's own computer, which no host name vouches for.
    is_local: bool


def destination(uri: str) -> Destination | None:
    """None if the browser must not be sent there."""
    if not (found := _URI.fullmatch(uri)) or found["scheme"] in BROWSERS_OWN:
        return None
    scheme, host = found["scheme"], found["host"]
    if scheme not in ("http", "https"):
        return Destination(f"{scheme}://{host or ''}", is_local=True)
    if host in LOOPBACK or (host and scheme == "https"):
        return Destination(host, is_local=host in LOOPBACK)
    return None
