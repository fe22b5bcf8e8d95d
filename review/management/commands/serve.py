import os
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.conf import settings

from review.installation import schema, startup
from review.installation.environment import ADDRESS_FILE
from review.installation.supervisor import Supervisor, listen
from review.management import base
from review.pages.accounts.first_run import setup_path

EVERY_ADDRESS = ("", "0.0.0.0", "::")


class Command(base.Command):
    help = "Run the pages, the JSON API and the MCP server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=port_number, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--workers",
            type=worker_count,
            default=min(os.cpu_count() or 1, 4),
            metavar="N",
            help="server processes; default: one for each core, up to 4",
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        with listen(host, port) as listener:
            local_url = url_of(host, listener.getsockname()[1])
            has_public_url = bool(os.environ.get("CORRIGENDA_URL"))
            if not has_public_url:
                settings.CORRIGENDA_URL = os.environ["CORRIGENDA_URL"] = local_url
            if startup.private_cluster():
                startup.home().write(ADDRESS_FILE, settings.CORRIGENDA_URL)
            greeting = self.greeting(local_url, hint=host in EVERY_ADDRESS and not has_public_url)
            startup.disconnect()

            supervisor = Supervisor(listener, workers)
            try:
                supervisor.start()
                self.stdout.write(greeting)
                self.stdout.flush()
                supervisor.watch()
            except (KeyboardInterrupt, SystemExit):
                self.stdout.write("Stopping.")
            finally:
                supervisor.stop()

    def greeting(self, local_url: str, *, hint: bool) -> str:
        url = settings.CORRIGENDA_URL
        behind = "" if url == local_url else f" (listening on {local_url})"
        lines = [f"Corrigenda is running at {url}{behind}. Ctrl-C stops it."]
        if startup.private_cluster():
            lines.append(f"Its database and secrets are in {startup.home().path}.")
        if hint:
            lines.append("To reach it from another machine, set CORRIGENDA_URL to its address.")
        if not schema.has_people():
            link = url + setup_path()
            lines += ["", "Create the first account at this one-time link:", "", f"  {link}", ""]
        return "\n".join(lines)


def url_of(host: str, port: int) -> str:
    name = "127.0.0.1" if host in ("", "0.0.0.0") else "::1" if host == "::" else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


def worker_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)
