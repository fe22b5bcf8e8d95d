"""The HTTP status of each kind of refusal, the same at every door."""

from memory import errors

# What a 503 asks its caller to wait.
RETRY_SECONDS = 5


def status_of(refusal: errors.Refusal) -> int:
    statuses = {
        errors.TooLarge: 413,
        errors.Invalid: 422,
        errors.NotFound: 404,
        errors.Forbidden: 403,
        errors.WrongState: 409,
        errors.Throttled: 429,
    }
    return next((code for kind, code in statuses.items() if isinstance(refusal, kind)), 503)
