"""Reads the environment's addresses into settings, naming the variable when one is wrong."""

import ipaddress
import os
import re
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import psycopg
from psycopg.conninfo import conninfo_to_dict

from review.installation.errors import SetupError
from review.installation.home import Home
from review.installation.postgres.cluster import Cluster

# Where `serve` last listened, so that commands print links that work.
ADDRESS_FILE = "address"
CLIENT_HOSTS = "claude.ai,chatgpt.com,vscode.dev"


def public_url(home: Home) -> SplitResult:
    text = os.environ.get("CORRIGENDA_URL") or home.read(ADDRESS_FILE) or "http://127.0.0.1:8000"
    url = _split(text.strip().rstrip("/").lower(), schemes={"http", "https"})
    if url is None or url.path or url.query or url.fragment or url.username:
        raise SetupError(
            "CORRIGENDA_URL must be an address with no path, such as "
            f"https://memory.example.com, not {text!r}."
        )
    # Browsers leave the usual port out of the Origin header.
    usual_port = ":443" if url.scheme == "https" else ":80"
    return url._replace(netloc=url.netloc.removesuffix(usual_port))


def allowed_hosts(url: SplitResult) -> list[str]:
    name = str(url.hostname)
    public = f"[{name}]" if ":" in name else name
    return list(dict.fromkeys([public, "localhost", "127.0.0.1", "[::1]"]))


def client_hosts() -> list[str]:
    """The only hosts from which the server fetches OAuth clients' metadata documents."""
    text = os.environ.get("CORRIGENDA_CLIENT_HOSTS", CLIENT_HOSTS)
    hosts = text.lower().replace(",", " ").split()
    if not all(re.fullmatch(r"[a-z0-9.-]+", host) for host in hosts):
        raise SetupError(
            f"CORRIGENDA_CLIENT_HOSTS must list host names, such as {CLIENT_HOSTS}, not {text!r}."
        )
    return hosts


def database_parameters(home: Home) -> dict[str, Any]:
    """libpq's parameters for `DATABASE_URL`, or else for the private database."""
    url = os.environ.get("DATABASE_URL")
    if not url:
        return Cluster(home).parameters
    try:
        parameters = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # libpq's own message quotes the password.
        parameters = {}
    if not parameters.get("dbname"):
        raise SetupError("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/NAME.")
    return parameters


def mail_server() -> dict[str, Any]:
    """The parts of `CORRIGENDA_SMTP_URL`, or nothing where mail is not set up."""
    text = os.environ.get("CORRIGENDA_SMTP_URL")
    if not text:
        return {}
    ports = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
    url = _split(text, schemes=set(ports))
    if url is None:
        raise SetupError(
            "CORRIGENDA_SMTP_URL must look like smtp+tls://USER:PASSWORD@HOST:587 "
            "(or smtps:// for implicit TLS, or smtp:// for none)."
        )
    return {
        "scheme": url.scheme,
        "host": url.hostname,
        "port": url.port or ports[url.scheme],
        "user": unquote(url.username or ""),
        "password": unquote(url.password or ""),
    }


def private_destinations() -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    text = os.environ.get("CORRIGENDA_PRIVATE_DESTINATIONS", "")
    try:
        return [ipaddress.ip_network(each, strict=False) for each in text.replace(",", " ").split()]
    except ValueError:
        raise SetupError(
            "CORRIGENDA_PRIVATE_DESTINATIONS must list IP addresses or networks, such as "
            f"10.1.2.3,192.168.0.0/24, not {text!r}."
        ) from None


def sends_digests() -> bool:
    sender = os.environ.get("CORRIGENDA_DIGEST") or "serve"
    if sender not in ("serve", "command"):
        raise SetupError(f"CORRIGENDA_DIGEST must be serve or command, not {sender!r}.")
    return sender == "serve"


def _split(text: str, *, schemes: set[str]) -> SplitResult | None:
    try:
        url = urlsplit(text)
        usable = url.scheme in schemes and url.hostname and url.port != 0
    except ValueError:
        return None
    return url if usable else None
