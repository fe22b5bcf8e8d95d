"""Every way in which the record says no. Doors show the message as it is."""


class Refusal(Exception):
    """An act or a read that was not carried out. Nothing has been written."""

    code = "refused"

    def __init__(self, message: str, *, field: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.code = code or self.code


class Invalid(Refusal):
    """The input is wrong, whatever state the record is in."""

    code = "invalid"


class TooLarge(Invalid):
    code = "too_large"


class Empty(Invalid):
    """The files can be read, and hold no record."""


class NotFound(Refusal):
    """Also the answer for whatever belongs to a project that the caller is not in."""

    code = "not_found"


class Forbidden(Refusal):
    code = "forbidden"


class WrongState(Refusal):
    """The input is well formed, but the record as it stands does not allow the act."""

    code = "wrong_state"


class Duplicate(WrongState):
    code = "already_current"

    def __init__(self, message: str, *, entry: int) -> None:
        super().__init__(message, field="statement")
        self.entry = entry


class Stale(WrongState):
    """What the caller saw, and meant to change, has been changed since."""

    code = "changed_since_seen"

    def __init__(self, message: str, *, field: str | None = None, now: object = None) -> None:
        super().__init__(message, field=field)
        self.now = now


class Unheard(WrongState):
    """Someone has commented since the caller read the thread. All else is as they saw it."""

    code = "commented_since_seen"


class Archived(WrongState):
    """The caller could do this, but for the project being archived."""

    code = "archived"


class Tampered(WrongState):
    """A row does not match the signed events behind it."""

    code = "integrity"


class Busy(Refusal):
    """Another act holds the project's lock, and has done so for too long."""

    code = "busy"

    def __init__(self) -> None:
        super().__init__(
            "The project is busy with a long change, such as an import. "
            "Nothing was saved. Try again shortly."
        )


class Throttled(Refusal):
    code = "rate_limited"

    def __init__(self, message: str, *, retry_after: int, code: str | None = None) -> None:
        super().__init__(message, code=code)
        self.retry_after = retry_after
