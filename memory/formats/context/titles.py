"""How a heading, a parent bullet or a lead-in is written in the context of the rules below it.

Stored contexts are recognised by these functions, so what they give for a text must not change.
"""

import functools
import re

from memory.formats.words import shorten
from memory.text.contexts import CONTEXT_SEPARATOR

# A heading or parent bullet is cut to this length in a context.
PART_LENGTH = 200

BOLD = re.compile(r"(\*\*|__)((?:(?!\1).)+)\1([:：]?)")
SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])")
_ENDS_IN_A_LIST = re.compile(r"\n *(?:[-*+]|\d+[.)]) [^\n]*\Z")


def title_of(text: str) -> str:
    if bold := BOLD.fullmatch(text):
        text = bold[2]
    return " ".join(text.rstrip(":： ").split())


@functools.lru_cache(maxsize=1024)
def titles(statement: str) -> tuple[str, ...]:
    """As a parent bullet and as a lead-in; then both uncut, as they are at a context's start."""
    first_line, last_sentence = statement.partition("\n")[0], SENTENCE_BREAK.split(statement)[-1]
    # The last item of a list leads in to nothing, though a heading may well repeat it.
    lead_in = first_line if _ENDS_IN_A_LIST.search(statement) else last_sentence
    whole = [title_of(first_line), title_of(lead_in)]
    # A lead-in that is a rule of its own has a full stop for the colon of its file.
    whole += [title.removesuffix(".") for title in whole]
    return *(shorten(title, PART_LENGTH) for title in whole), *whole


def quotes(context: str, statement: str) -> bool:
    return retitled(context, statement, "") != context


def retitled(context: str, old: str, new: str) -> str:
    """The context with statement `new` in the place of `old`. An empty one leaves no part."""
    gap = CONTEXT_SEPARATOR
    parts = f"{gap}{context}{gap}"
    for before, after in zip(titles(old), titles(new), strict=True):
        if before and f"{gap}{before}{gap}" in parts:
            between = re.split(f"{re.escape(gap + before)}(?={gap})", parts)
            return (after and gap + after).join(between).removeprefix(gap).removesuffix(gap)
    return context
