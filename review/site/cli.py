"""The `corrigenda` script: Django's commands, with the installation made ready round them."""

import io
import os
import signal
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


def main() -> None:
    if sys.platform == "win32":
        sys.exit("Error: Corrigenda runs on Linux and macOS. On Windows, use WSL.")
    # Another project's settings may be exported in this shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "review.site.settings"
    unwind_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # reports and exports, whatever the locale

    from review.management.base import plain_errors

    try:
        with plain_errors():
            run(sys.argv[1:])
            sys.stdout.flush()
    except CommandError as error:
        print(f"Error: {str(error).removeprefix('Error: ')}", file=sys.stderr)
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # The reader, `head` say, has seen enough. Python would complain as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)


def unwind_on_signals() -> None:
    """So that the private database is stopped, however we are asked to end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for request in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(request) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(request, lambda number, frame: sys.exit(128 + number))


def run(arguments: list[str]) -> None:
    if arguments in (["--version"], ["version"]):
        print(PROGRAM, version(PROGRAM))
        return
    django.setup()
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(overview())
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
        likely = get_close_matches(name, own_commands(), n=1)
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
        summary = load_command_class("review", name).help.partition(". ")[0].rstrip(".")
        lines.append(f"  {name:<12}{summary}")
    lines += [
        "",
        "  CORRIGENDA_HOME   folder for the private database and the secrets",
        "  DATABASE_URL      a PostgreSQL to use instead of the private one",
        "  CORRIGENDA_URL    the public address, such as https://memory.example.com",
    ]
    return "\n".join(lines)
