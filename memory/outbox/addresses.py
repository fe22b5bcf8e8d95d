"""Which addresses a lead may make this server call."""

import ipaddress
import socket
from urllib.parse import SplitResult, urlsplit

from django.conf import settings

from memory.errors import Invalid

LONGEST = 2_000
PORTS = {"https": 443, "http": 80}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")

Host = ipaddress.IPv4Address | ipaddress.IPv6Address


def parsed(address: str) -> SplitResult:
    is_plain = address.isascii() and address.isprintable() and " " not in address
    try:
        url = urlsplit(address)
        is_web = url.scheme in PORTS and url.hostname and url.port != 0
    except ValueError:
        is_web = False
    if not (is_plain and is_web and len(address) <= LONGEST):
        raise _refusal("Paste the whole address, as the service gave it. It begins with https://.")
    if url.username is not None:
        raise _refusal("An address cannot hold a user name or a password.")
    return url


def allowed_hosts(url: SplitResult) -> list[Host]:
    """Where the name leads now. Connect to these: a second look-up could give others."""
    hosts = look_up(url.hostname or "")
    networks = settings.CORRIGENDA_PRIVATE_DESTINATIONS
    for host in map(_unwrapped, hosts):
        if any(host in network for network in networks):
            continue
        if not _is_public(host):
            raise _refusal(
                "The address leads to a private network. "
                "The operator can allow that with CORRIGENDA_PRIVATE_DESTINATIONS."
            )
        if url.scheme != "https":
            raise _refusal("An address on the internet must begin with https://.")
    return hosts


def look_up(name: str) -> list[Host]:
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise _refusal("The address's host name was not found.") from None
    return list(dict.fromkeys(ipaddress.ip_address(place[0]) for *_, place in found))


def _unwrapped(host: Host) -> Host:
    """An IPv6 address may only be a way to write an IPv4 one."""
    if isinstance(host, ipaddress.IPv4Address):
        return host
    if host in _NAT64:
        return ipaddress.IPv4Address(host.packed[-4:])
    return host.ipv4_mapped or host.sixtofour or host


def _is_public(host: Host) -> bool:
    is_site_local = isinstance(host, ipaddress.IPv6Address) and host.is_site_local
    return host.is_global and not (host.is_multicast or host.is_reserved or is_site_local)


def _refusal(message: str) -> Invalid:
    return Invalid(message, field="address")
