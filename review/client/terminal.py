"""Printing. Names, statements and messages are other people's text: none may drive a terminal."""

import sys


def say(text: str) -> None:
    print(_printable(text))


def warn(text: str) -> None:
    print(_printable(text), file=sys.stderr)


def progress(text: str) -> None:
    """On a terminal, one line that the next takes the place of."""
    if sys.stderr.isatty():
        print(f"\x1b[K{text}", end="\r", file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c in "\n\t\u00a0\u3000" else "?" for c in text)
