"""Whatever goes wrong, as an RFC 9457 problem document."""

import logging
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any, TypeVar

import pydantic
from django.core.exceptions import BadRequest, RequestDataTooBig, SuspiciousOperation
from django.http import HttpResponse
from django.http.multipartparser import MultiPartParserError

from memory import errors
from memory.tokens import BadToken
from review.installation.outages import outage_of
from review.operations.replies import Problem
from review.statuses import RETRY_SECONDS, status_of

MEDIA_TYPE = "application/problem+json"
MOST_FIELDS_NAMED = 20

Parsed = TypeVar("Parsed", bound=pydantic.BaseModel)

logger = logging.getLogger(__name__)


class Misshapen(errors.Invalid):
    """Input that does not fit its schema. Takes pydantic's errors."""

    def __init__(self, faults: Iterable[Mapping[str, Any]]) -> None:
        self.by_field: dict[str, list[str]] = {}
        sentences = []
        for fault in list(faults)[:MOST_FIELDS_NAMED]:
            path = [str(part)[:60] for part in fault["loc"]] or ["body"]
            message = _complaint(fault)
            self.by_field.setdefault(_printable(path[0]), []).append(message)
            sentences.append(f"`{'.'.join(path)}`: {message}")
        super().__init__(" ".join(sentences))


def parsed(model: type[Parsed], fields: Mapping[str, Any]) -> Parsed:
    try:
        return model.model_validate(fields)
    except pydantic.ValidationError as error:
        raise Misshapen(error.errors(include_input=False)) from None


def _complaint(fault: Mapping[str, Any]) -> str:
    plainer = {
        "extra_forbidden": "There is no such field",
        "missing": "This is required",
        "model_type": "Input should be a JSON object",
        "string_unicode": "Input has a lone surrogate, which is not text",
    }
    return f"{plainer.get(fault['type']) or fault['msg'].removeprefix('Value error, ')}."


def problem(
    status: int, code: str, detail: str, by_field: dict[str, list[str]] | None = None
) -> Problem:
    title = HTTPStatus(status).phrase
    return Problem(
        title=title, status=status, code=code, detail=_printable(detail), errors=by_field or {}
    )


def problem_of(error: Exception) -> Problem:
    if isinstance(error, errors.Refusal):
        return _refusal(error)
    if outage := outage_of(error):
        logger.error("A request failed.", exc_info=error)
        return problem(503, outage.code, f"{outage.cause} Try again shortly.")
    if isinstance(error, RequestDataTooBig):
        return problem(413, "too_large", "The request is too large. Nothing was saved.")
    if isinstance(error, BadRequest | MultiPartParserError | SuspiciousOperation):
        return problem(422, "invalid", "The request is malformed, or has too many parts.")
    logger.error("A request failed.", exc_info=error)
    return problem(500, "internal", "Something went wrong on the server. Its log says where.")


def _refusal(refusal: errors.Refusal) -> Problem:
    status = 401 if isinstance(refusal, BadToken) else status_of(refusal)
    found = problem(status, refusal.code, refusal.message)
    if isinstance(refusal, Misshapen):
        found.errors = refusal.by_field
    elif refusal.field:
        found.errors = {refusal.field: [found.detail]}
    if isinstance(refusal, errors.Duplicate):
        found.entry = refusal.entry
    return found


def headers_for(found: Problem, error: Exception | None = None) -> dict[str, str]:
    if isinstance(error, errors.Throttled):
        return {"Retry-After": str(error.retry_after)}
    if found.status == HTTPStatus.SERVICE_UNAVAILABLE:
        return {"Retry-After": str(RETRY_SECONDS)}
    if found.status == HTTPStatus.UNAUTHORIZED:
        return {"WWW-Authenticate": 'Bearer realm="Corrigenda"'}
    return {}


def response_for(found: Problem, error: Exception | None = None) -> HttpResponse:
    body, headers = found.model_dump_json(exclude_none=True), headers_for(found, error)
    return HttpResponse(body, MEDIA_TYPE, found.status, headers=headers)


def _printable(text: str) -> str:
    """A message may quote the input, and the input may not be valid Unicode."""
    return text.encode(errors="backslashreplace").decode()
