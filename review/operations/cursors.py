"""Opaque cursors: a few numbers, and the name of the list that they belong to."""

import base64
import re

from memory.errors import Invalid
from memory.reads.paging import Page, Portion


def encode(listing: str, *numbers: int) -> str:
    plain = ".".join([listing[0], *map(str, numbers)])
    return base64.urlsafe_b64encode(plain.encode()).decode().rstrip("=")


def decode(listing: str, cursor: str, count: int) -> list[int]:
    try:
        plain = base64.b64decode(cursor + "==", altchars="-_").decode("ascii")
    except ValueError:
        plain = ""
    if not re.fullmatch(listing[0] + r"\.\d{1,9}" * count, plain):
        raise Invalid(
            f"This is not a cursor of {listing}. Pass `next` from the reply before, or no cursor.",
            field="cursor",
            code="bad_cursor",
        )
    return [int(number) for number in plain.split(".")[1:]]


def portion(listing: str, cursor: str | None, limit: int) -> Portion:
    return Portion(decode(listing, cursor, 1)[0] if cursor else 0, limit)


def following(listing: str, page: Page) -> str | None:
    return None if page.next is None else encode(listing, page.next)
