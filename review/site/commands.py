"""The server's commands: Django's, with the installation made ready round them."""

import os
import sys
from difflib import get_close_matches
from importlib.metadata import version

import django
from django.core.management import (
    CommandError,
    execute_from_command_line,
    get_commands,
    load_command_class,
)

from review.client import commands as client

PROGRAM = "corrigenda"
ABOUT = "A team memory that can be corrected. Start with `corrigenda serve`."
# These take the tables as they find them. A backup thus still precedes an upgrade.
UNMIGRATED = {
    "backup",
    "check",
    "dbshell",
    "makemigrations",
    "migrate",
    "showmigrations",
    "sqlmigrate",
}
# These start without the key secret, so a record that lost it can still be read and checked.
# Only `export --format ledger` then fails: it ends with a signed checkpoint.
KEYLESS = {"export", "verify", *UNMIGRATED} - {"backup"}


def main(arguments: list[str]) -> int:
    """The exit code."""
    # Another project's settings may be exported in this shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "review.site.settings"

    from review.management.base import plain_errors

    try:
        with plain_errors():
            run(arguments)
            sys.stdout.flush()
    except CommandError as error:
        print(f"Error: {str(error).removeprefix('Error: ')}", file=sys.stderr)
        return error.returncode
    return 0


def run(arguments: list[str]) -> None:
    if arguments in (["--version"], ["version"]):
        print(PROGRAM, version(PROGRAM))
        return
    django.setup()
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(overview())
    elif arguments[0] == "help" and arguments[1] in client.COMMANDS:
        client.run(arguments[1], ["--help"])
    elif arguments[0] == "help":
        execute_from_command_line([PROGRAM, *arguments])
    else:
        run_command(arguments[0], arguments[1:])


def run_command(name: str, arguments: list[str]) -> None:
    from review.installation import schema, startup

    check_usage(name, arguments)
    argv = [PROGRAM, name, *arguments]
    if name == "verify" and any(word.partition("=")[0] == "--file" for word in arguments):
        execute_from_command_line(argv)
        return
    with startup.database():
        schema.refuse_later_release()
        if name != "restore":  # which brings its own secrets and tables
            startup.load_secrets()
            if name not in UNMIGRATED:
                schema.migrate()
            if name not in KEYLESS:
                startup.check_key_secret()
        execute_from_command_line(argv)


def check_usage(name: str, arguments: list[str]) -> None:
    """Answers `--help` and mistyped arguments before anything is started or created."""
    commands = get_commands()
    if name not in commands:
        likely = get_close_matches(name, [*own_commands(), *client.COMMANDS], n=1)
        hint = f"Did you mean {likely[0]}?" if likely else f"See `{PROGRAM} --help`."
        raise CommandError(f"There is no command {name!r}. {hint}", returncode=2)
    parser = load_command_class(commands[name], name).create_parser(PROGRAM, name)
    try:
        parser.parse_args(arguments)
    except CommandError as error:
        raise CommandError(f"{error}. See `{PROGRAM} {name} --help`.", returncode=2) from error


def own_commands() -> list[str]:
    return [name for name, app in get_commands().items() if app == "review"]


def overview() -> str:
    lines = [f"usage: {PROGRAM} COMMAND [--help]", "", ABOUT, ""]
    for name in sorted(own_commands(), key=lambda name: (name != "serve", name)):
        lines.append(_listed(name, load_command_class("review", name).help))
    lines += ["", "In a git checkout:", ""]
    lines += [_listed(name, client.module_of(name).HELP) for name in client.COMMANDS]
    lines += [
        "",
        "  CORRIGENDA_HOME   folder for the private database and the secrets",
        "  DATABASE_URL      a PostgreSQL to use instead of the private one",
        "  CORRIGENDA_URL    the public address, such as https://memory.example.com",
    ]
    return "\n".join(lines)


def _listed(name: str, help: str) -> str:
    return f"  {name:<12}{help.partition('. ')[0].rstrip('.')}"
