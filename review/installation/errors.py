from memory.errors import Refusal


class SetupError(Refusal):
    """The installation cannot run as it is set up. The message says what to change."""

    code = "setup"


def first_line(error: BaseException) -> str:
    """PostgreSQL names the cause first; what follows is hints, and may quote stored text."""
    lines = str(error).strip().splitlines()
    return " ".join(lines[0].split()) if lines else type(error).__name__
