"""The `corrigenda` script. Django is loaded only for the server's commands."""

import io
import os
import signal
import sys

from review.client import commands as client


def main() -> None:
    if sys.platform == "win32":
        sys.exit("Error: Corrigenda runs on Linux and macOS. On Windows, use WSL.")
    unwind_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # reports and exports, whatever the locale
    try:
        code = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader, `head` say, has seen enough. Python would complain as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 128 + signal.SIGPIPE
    sys.exit(code)


def run(arguments: list[str]) -> int:
    if arguments and arguments[0] in client.COMMANDS:
        return client.run(arguments[0], arguments[1:])

    from review.site import commands

    return commands.main(arguments)


def unwind_on_signals() -> None:
    """So that the private database is stopped, however we are asked to end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for request in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(request) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(request, lambda number, frame: sys.exit(128 + number))
