"""Log lines that say where something failed, and never what anyone wrote or was sent.

Paths hold one-time links, query strings hold searches, and an exception's message may quote a
statement. So a request is logged by its route, and an exception by its type and its frames.
"""

import logging
import traceback

from review.installation.outages import outage_of

# Libraries whose messages are known to quote no input.
PLAIN_SPOKEN = ("memory", "review", "uvicorn", "psycopg.pool", "py.warnings")


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}"
        error = record.exc_info[1] if record.exc_info else None
        if outage := outage_of(error):
            return f"{line} ({outage.cause})"
        return f"{line}\n{_trace(error)}" if error else line


def _message(record: logging.LogRecord) -> str:
    if request := getattr(record, "request", None):
        match = getattr(request, "resolver_match", None)
        route = f"/{match.route}" if match else "(no route)"
        return f"{getattr(record, 'status_code', '')} {request.method} {route}"
    if record.name.startswith(PLAIN_SPOKEN):
        return record.getMessage()
    return f"reported by {record.module}.{record.funcName}, line {record.lineno}"


def _trace(error: BaseException | None) -> str:
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return "\nwhich led to\n".join(
        "".join(traceback.format_tb(link.__traceback__))
        + f"{type(link).__module__}.{type(link).__qualname__}"
        for link in reversed(chain)
    )
