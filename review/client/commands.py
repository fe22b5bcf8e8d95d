"""The client's commands. Each is a module here, with `HELP`, `add_arguments` and `run`.

A module is imported only when its command is given, so that no command slows another's start.
"""

import argparse
import importlib
from types import ModuleType
from typing import NoReturn

from memory.errors import Refusal
from review.client.terminal import warn

COMMANDS = ("link", "scan", "sync", "vet", "hook")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {message}. See `{self.prog} --help`.\n")


def module_of(name: str) -> ModuleType:
    return importlib.import_module(f"review.client.{name}")


def run(name: str, arguments: list[str]) -> int:
    """The exit code."""
    try:
        command = module_of(name)
        parser = _Parser(f"corrigenda {name}", description=command.HELP, allow_abbrev=False)
        command.add_arguments(parser)
        return int(command.run(parser.parse_args(arguments)))
    except Refusal as refusal:
        warn(f"Error: {refusal.message}")
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        warn(f"Error: {where}{error.strerror or error}.")
    return 1
