"""Finding an excerpt in a file, however that has been formatted since."""

import re

_TOKEN = re.compile(r"\d+(?:[._]\d+)*(?!\w)|\w+|[-+*/%<>=!&|]")
# What may stand between two tokens: spaces, brackets, quotes, and a wrapped comment's margin.
_BETWEEN = r"(?:[^\w+*/%<>=!&|\n-]|\n[ \t]*+(?:(?://+|\*|>|--)(?= ))?)*"
_ELLIPSIS = re.compile(r"\.\.\.|…")


def tokens(text: str) -> list[re.Match[str]]:
    """Words, numbers and operators: what formatting leaves alone."""
    return list(_TOKEN.finditer(text))


def loosely(excerpt: str) -> re.Pattern[str]:
    """Its tokens in their order. It must have some."""
    pieces = [
        _BETWEEN.join(_whole(token[0]) for token in tokens(piece))
        for piece in _ELLIPSIS.split(excerpt)
    ]
    first, *rest = filter(None, pieces)
    # Each piece takes the first place that fits. Trying every other could take hours.
    return re.compile(first + "".join(f"(?>(?s:.{{0,2000}}?){piece})" for piece in rest))


def strictly(excerpt: str) -> re.Pattern[str]:
    """And with its end: `(hours=24)` is not held by `(hours=24 * 7)`."""
    closing = re.search(r"[)\]]?(?=[\s;,]*$)", excerpt)
    ending = _BETWEEN + re.escape(closing[0]) if closing and closing[0] else ""
    return re.compile(rf"{loosely(excerpt).pattern}{ending}(?![ \t]*[-+*/%][ \w(])")


def _whole(token: str) -> str:
    if token[0].isdigit():
        return rf"(?<![\w.]){re.escape(token)}(?!\w|\.\d)"
    return rf"\b{token}\b" if re.match(r"\w", token) else re.escape(token)
