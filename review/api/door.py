"""How a request gets in: its token, its JSON, and the problem document if either is wrong."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.datastructures import MultiValueDict
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError, ValidationErrorContext
from ninja.parser import Parser
from ninja.security import HttpBearer

from memory import tokens
from memory.errors import Invalid, NotFound
from memory.models import Door
from memory.permissions import NO_SUCH_PROJECT, Caller
from review.operations import problems
from review.operations.bounding import bounded
from review.operations.inputs import without_null
from review.operations.replies import Problem

DESCRIPTION = (
    "Read a project's record, report what its sources say, and propose changes. "
    "No route decides a proposal: that takes a person, signed in with a browser."
)
ERRORS = {
    401: "The token is missing, unknown, expired or revoked.",
    403: "The token's owner may not do this.",
    404: "There is no such thing in the token's project.",
    409: "The record as it stands does not allow it.",
    413: "The request is too large.",
    422: "The input is wrong.",
    429: "A limit was reached. See the Retry-After header.",
    503: "The project is busy, the database is away or the disk is full. See Retry-After.",
}


class Request(HttpRequest):
    auth: Caller


class BearerToken(HttpBearer):
    def __call__(self, request: HttpRequest) -> Caller:
        return self.authenticate(request, tokens.bearer(request.META.get("HTTP_AUTHORIZATION", "")))

    def authenticate(self, request: HttpRequest, token: str) -> Caller:
        caller = tokens.authenticate(token, Door.API)
        assert request.resolver_match
        if request.resolver_match.kwargs["slug"] != caller.project.slug:
            raise NotFound(NO_SUCH_PROJECT)
        return caller


class PlainParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        try:
            return bounded(json.loads(request.body))
        except (ValueError, RecursionError) as error:
            cause = f": {error}" if isinstance(error, json.JSONDecodeError) else ""
            raise Invalid(f"The body is not valid JSON{cause}.", code="bad_json") from error

    def parse_querydict(
        self, data: MultiValueDict, list_fields: list[str], request: HttpRequest
    ) -> dict[str, Any]:
        """`?cursor=` means no cursor, as it would in a form."""
        given = super().parse_querydict(data, list_fields, request)
        return {name: value for name, value in given.items() if value != ""}


class Api(NinjaAPI):
    def __init__(self) -> None:
        super().__init__(
            title="Corrigenda",
            version="1",
            description=DESCRIPTION,
            urls_namespace="api",
            docs_url=None,
            auth=BearerToken(),
            parser=PlainParser(),
        )

    def on_exception(self, request: HttpRequest, exc: Any) -> HttpResponse:
        # Ninja wraps what the parser raises.
        wraps = isinstance(exc, HttpError) and isinstance(exc.__cause__, Exception)
        error: Any = exc.__cause__ if wraps else exc
        return problems.response_for(problems.problem_of(error), error)

    def validation_error_from_error_contexts(
        self, error_contexts: list[ValidationErrorContext]
    ) -> ValidationError:
        """Names fields as the client wrote them, without the name of the view's argument."""
        raise problems.Misshapen(
            fault if _is_flat(context) else {**fault, "loc": fault["loc"][1:]}
            for context in error_contexts
            for fault in context.pydantic_validation_error.errors(include_input=False)
        )

    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **options: Any) -> Any:
        document = super().get_openapi_schema(**options)
        content = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
        document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        document["components"]["responses"] = {
            str(status): {"description": meaning, "content": content}
            for status, meaning in ERRORS.items()
        }
        refusals = {status: {"$ref": f"#/components/responses/{status}"} for status in ERRORS}
        for methods in document["paths"].values():
            for operation in methods.values():
                operation["responses"] |= refusals
                for parameter in operation["parameters"]:
                    parameter["schema"] = without_null(parameter["schema"])
        return document


def _is_flat(context: ValidationErrorContext) -> bool:
    return context.model.__ninja_param_source__ in ("path", "file")
