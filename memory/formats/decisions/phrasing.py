"""Roundabout ways to state a replacement, reworded as "Superseded by" or "Supersedes"."""

import re

_RECORD = r"(?:\[[^\[\]]{1,200}\]\([^()]{1,300}\)|\bADR[\s#_-]{0,2}\d{1,5})"
_ITSELF = r"this(?: (?:adr|decision|record|document|one))?(?= *(?:$|[.,;)]))"
_REWORDINGS = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (
            rf"({_RECORD}),? (?:which |that )?(?:now )?(?:super[sc]edes|replaces) {_ITSELF}",
            r"; superseded by \1",
        ),
        (rf"\bdurch ({_RECORD}) (ersetzt|abgelöst)", r"\2 durch \1"),
        (rf"\blöst ({_RECORD}) ab\b", r"supersedes \1"),
        (r"\b(?:annule et remplace|(?:rend|deja) obsol[eè]t[eoa])\b", "supersedes"),
        (r"\b(?:rendue?|made|rendered) obsol[eè]te (?:par|by)\b", "superseded by"),
        (r"\b(super[sc]edes|replaces) and [a-z]+s\b", r"\1"),
        (r"\b(?:we|will)(?: hereby| therefore)? super[sc]ede\b", "supersedes"),
    )
]


def direct(text: str) -> str:
    for pattern, plain in _REWORDINGS:
        text = pattern.sub(plain, text)
    return text
