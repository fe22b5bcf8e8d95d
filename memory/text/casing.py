"""Where letter case is meaning: `-d` is not `-D`, and Mb is not MB. Sameness ignores both."""

import re

_CASED = re.compile(
    r"```.*?```|`[^`]+`|(?<![\w-])-[a-z]{1,3}\b"
    r"|(?<![a-z])(?:[kmgtp]i?b(?:ps)?|m(?:wh?|hz|pa|v))\b",
    re.IGNORECASE | re.DOTALL,
)


def cased(text: str) -> str:
    """The text's code, options and units, as written. Texts that differ here are no duplicates."""
    return "".join("".join(_CASED.findall(text)).split())


def differ_in_case(one: str, other: str) -> bool:
    first, second = cased(one), cased(other)
    return first != second and first.casefold() == second.casefold()
