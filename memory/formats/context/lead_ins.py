"""Lines that are no statement by themselves: those that lead in to a list, and banners."""

import re

from memory.formats.context.titles import BOLD, SENTENCE_BREAK, title_of
from memory.limits import LIMITS

# "Before committing:" only labels the list below it.
LABEL_LENGTH = 40
# Past this, a list whose items can stand alone is easier to correct item by item.
_JOINED_LENGTH = 1_200
# A longer sentence says something of its own, and would not fit in a context.
_LONGEST_LEAD_IN = 200

STOPS = (".", "!", "?", "。", "！", "？")
_NEGATES = re.compile(r"(?i)\b(?:never|not|avoid|forbidden|prohibited)\b|n['’]ts?\b|禁止|不要")
_UNFINISHED = re.compile(
    r"(?i)\b(?:be|is|are|ha(?:s|ve)|(?:include|use|prefer|contain|need|require|mean)s?|must|should"
    r"|can|always|only|to|with|by|of|for|that|when|if)$"
)
_ANNOUNCES = re.compile(
    r"(?i)\b(?:following|follows|these|below|here)\b|^(?:when|if|before|after|for|while)\b|以下|如下"
)
_BANNER = re.compile(
    r"[=*~#─━═_-]{3,} [^\n.]{1,80}|[\s=*~#─━═_-]+|(?:\[?!\[[^\]]*\]\([^()]*\)(?:\]\([^()]*\))?\s*)+"
    r"|This file provides guidance (?:to|for) (?:[^\n.]|\.(?! )){1,150}"
)


def is_banner(statement: str) -> bool:
    return len(statement) < 2_000 and bool(_BANNER.fullmatch(statement))


def ends_with_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def is_label(text: str) -> bool:
    words = title_of(text)
    return (
        len(words.encode()) <= LABEL_LENGTH
        and "\n" not in text
        and not SENTENCE_BREAK.search(words)
        and not words.endswith(STOPS)
    )


def is_completed_by(lead_in: str, items: list[str]) -> bool:
    """Whether the lead-in and its list are one statement, or each item is one under it."""
    size = len(lead_in) + sum(len(item) + 3 for item in items)
    words, is_bold = _plain(lead_in), bool(BOLD.fullmatch(lead_in.rstrip(":： ")))
    if _NEGATES.search(words) or _UNFINISHED.search(words):
        return size <= LIMITS.text
    runs_on = any(item[:1].islower() for item in items)
    if is_bold or is_label(lead_in):
        are_names = not is_bold and all(len(item.split()) < 4 for item in items)
        return size <= _JOINED_LENGTH and (runs_on or are_names)
    if runs_on or not all(item.endswith(STOPS) or len(item.split()) > 5 for item in items):
        return size <= LIMITS.text
    return size <= _JOINED_LENGTH and (bool(before(lead_in)) or not _ANNOUNCES.search(words))


def before(lead_in: str) -> str:
    """The whole sentences that come before the one that leads in."""
    ends = [found.start() for found in SENTENCE_BREAK.finditer(lead_in)]
    start = lead_in[: ends[-1]] if ends else ""
    return start if start.count("**") % 2 == 0 and start.count("`") % 2 == 0 else ""


def what_it_states(lead_in: str, *, has_list: bool) -> str:
    """Without its last sentence if that only leads in, and otherwise with a full stop."""
    words = _plain(lead_in)
    is_title = is_label(words) and (has_list or len(words.split()) < 3)
    leads_in = is_title or _UNFINISHED.search(words) or _ANNOUNCES.search(words)
    if leads_in and len(words) <= _LONGEST_LEAD_IN:
        return before(lead_in)
    return re.sub(r" ?([:：])(?=[*_ ]*$)", lambda colon: "." if colon[1] == ":" else "。", lead_in)


def _plain(lead_in: str) -> str:
    return title_of(SENTENCE_BREAK.split(lead_in)[-1].replace("*", ""))
