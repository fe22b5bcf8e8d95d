"""What a status says of its own record. Doubt is never `current`."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from memory.formats import dates
from memory.formats.records import DROPPED, Status
from memory.formats.status_words import BY, NOTHING, PARTLY, SUPERSEDED, WORDS
from memory.formats.words import any_of, fold, shorten

# Stands for each character of a date, and for a link, so that neither is taken for words.
DATE = "\ue000"
LINK = "\ue001"

_DECORATION = rf"(?::[a-z_]+:(?= )|[^\w{LINK}]|_|(?:19|20)\d\d\b|\d\d:\d\d)*+"
_FILLER = any_of(
    "(?:current )?(?:status|state), now, later, then, since, subsequently, fully, entirely, "
    "completely, effectively, "
    "originally, initially, and, but, was, is, has been, as of, on, updated?, note, warning, "
    "important, caution, (?:(?:this|the) )?(?:adr|decision|record|document|proposal), it, "
    "this(?: approach| design| strategy| policy| rfc| architectur[a-z]+ decision)?, "
    "made, rendered, considered, marked(?: as)?, remains, still, "
    "changed? (?:status )?to, "
    "cette (?:adr|decision), cet adr, est, a ete, puis, le, diese[rs]? (?:adr|entscheidung), ist, "
    "wurde, am, seit, est[ae] (?:adr|decision), fue, ha sido, queda, el"
)
_LEAD = re.compile(
    rf"{_DECORATION}(?:{_FILLER}{_DECORATION}){{0,8}}?(?P<partly>{PARTLY}[\s_-]+)?"
    rf"(?:{'|'.join(f'(?P<{status}>{words})' for status, words in WORDS.items())})"
)
# "Superseded by" and "deprecated." are about the record. "Rejected alternatives" is not.
_ALONE = re.compile(
    rf"[ *_]*(?:$|[^\w\s'*]|\d|adr|{PARTLY}|{BY}|"
    + any_of(
        "on, in, at, as, since, and, because, due, after, see, per, following, for, "
        "le, depuis, am, seit, el, desde, en"
    )
    + ")"
)
_CLAUSE_END = re.compile(
    r"(?P<arrow>→|⇒|[-=]+>)|[;,(|/—–]|\.\s|\s-+\s|\n|\s(?=(?:and|but|then|or|et|und|y)\s)"
)
_DENIED = re.compile(
    rf"{SUPERSEDED}[\s_-]+{BY}[\s:*]*(?:[^a-z\d{LINK}{DATE}]*$|[(\[]?{NOTHING}|this\b)"
    rf"|\b(?:not|never|nicht|non|no)[\s*]+(?:yet |been |be )?(?:{SUPERSEDED}|deprecated|rejected)"
    rf"|(?:{SUPERSEDED}|deprecated|obsolete|rejected): *(?:false|no\W*$|{NOTHING})"
)
# Without its accent or its "durch", the word for "replaced" means "replaces".
_REPLACES_ANOTHER = re.compile(rf"(?i)\b(?:ersetzt|remplace)(?=[\s:]+(?:l['’])?(?:adr|{LINK}|0\d))")
_HEDGE = re.compile(
    r"^[\s*_]*(?:\?|(?:not|nicht|non|no)\b[\s*_]*$"
    r"|(?:for )?(?:draft|review|discussion|comments?|call)\b)|\b"
    + any_of(
        "(?:pending|awaiting|awaits|needs|subject to|requires) (?:[a-z]+ )?"
        "(?:review|approval|sign.?off|ratification|vote|acceptance|confirmation), "
        "not (?:yet )?(?:decided|approved|ratified), (?:approval|ratification) pending, "
        "sous reserve, unter vorbehalt, pendiente de aprobacion"
    )
)
_CONDITION = re.compile(r"\b(?:if|once|when|unless|until|would|will|may|might|to be|upon)\b")
_SOME_REMAINS = re.compile(
    rf"^[\s*,(]*{PARTLY}|\b{PARTLY}[\s*]*(?:[).]|$)|\b"
    + any_of(
        "(?:rest|remainder|otherwise|everything else) (?:[a-z]+ )*?"
        "(?:stands?|holds|applies|unchanged|valid|in force), le reste, der rest, lo demas, el resto"
    )
)
_AMENDED = re.compile(r"\W*amended\b")
_ANOTHER_RECORD = re.compile(rf"(?:{LINK}|\badr\W?\d+|\b0\d+)[\s(,:—–-]+$")
_ANOTHER_SUBJECT = re.compile(
    r"(?<!this)(?<!\bit)(?<!adr)(?<!decision)(?<!rfc)(?<!proposal)(?<!record)"
    r" (?:is|are|was|were) [\w ]+$"
)
_RETIRING = re.compile(rf"\b(?:{SUPERSEDED}|{WORDS['retracted']}|{WORDS['refused']})")
_PART_REPLACED = re.compile(rf"\b{SUPERSEDED}[\s*]+(?:{PARTLY} )?{BY}")


@dataclass(frozen=True, slots=True)
class StatusChange:
    """One step in a record's life, such as "2024-05-24: Accepted"."""

    status: Status
    date: dates.Written | None = None


def read(text: str) -> Status | None:
    """The status that a table's cell gives, or None if it gives none that is known."""
    steps = changes(unicodedata.normalize("NFKC", text[:500]))
    return settle(steps).status if steps else None


def as_chosen(text: str, chosen: Mapping[str, Status]) -> tuple[str, str]:
    """The word that a status opens with, and the status with the user's outcome in its place."""
    undated = dates.mask(fold(text), DATE)
    letter = re.search(r"[^\W\d_]", undated)
    start = letter.start() if letter else 0
    for word in sorted(filter(None, chosen), key=len, reverse=True):
        pattern = re.escape(word).replace(r"\ ", r"\s+")
        found = re.search(rf"(?i){pattern}(?![^\W\d_])", text)
        if found and found.start() <= start:
            return word, f"{text[: found.start()]}{chosen[word]}{text[found.end() :]}"
    lead = _LEAD.match(undated)
    if lead and lead.lastgroup and (lead.lastgroup == "pending" or read(text) != "pending"):
        word = text[slice(*lead.span(lead.lastgroup))]
    else:
        word = re.split(r"[,;:.()\[\]|/–—（、。]|\s-|\s\d", text[start:])[0] or text
    return " ".join(word.lower().split()[:4])[:60], text


def of_cell(text: str, chosen: Mapping[str, Status]) -> tuple[str, Status | None]:
    """A cell's status word, and what it means: None if that is not known."""
    word, meant = as_chosen(text[:500], chosen)
    return word, read(meant) if text else chosen.get("")


def doubt(written: str) -> str:
    """The note for a status that could not be read."""
    if not written:
        return "No status is given."
    return f"The status {shorten(written, 80)!r} is not a known one."


def changes(text: str, *, is_status: bool = True) -> list[StatusChange]:
    """The changes that one line or paragraph states, in the order written.

    Text that is not labelled as a status counts only where its words can mean nothing else.
    """
    masked = _blank(_DENIED, dates.mask(fold(_blank(_REPLACES_ANOTHER, text)), DATE))
    steps: list[StatusChange] = []
    for start, end, after_arrow in _clauses(masked):
        clause = masked[start:end]
        opens = not steps and not re.search(rf"[^\W\d_]|{LINK}", masked[:start])
        lead = _LEAD.match(clause)
        if lead and ((opens and is_status) or _ALONE.match(clause, lead.end())):
            status = _status(lead, masked[start + lead.end() :][:300])
            date = dates.find(text[start:end])
            if opens:
                steps.append(StatusChange(status, date or _date_beside(text, masked, start, end)))
            elif _describes_another(masked[:start], clause):
                continue
            elif _is_change(status, clause, steps, stressed=bool(date or after_arrow)):
                steps.append(StatusChange(status, date or _date_beside(text, masked, end, end)))
        elif steps and _PART_REPLACED.search(clause) and not _CONDITION.search(clause):
            steps.append(StatusChange("partly_superseded"))
    if is_status and not steps and _AMENDED.match(masked):
        return [StatusChange("current")]
    return [StatusChange("pending")] if is_choice(text) else steps


def is_choice(text: str) -> bool:
    """Whether this is a template's list to choose from: "proposed | accepted | superseded"."""
    parts = re.split(r"[|/,]| or ", fold(text))
    leads = [lead for part in parts if (lead := _LEAD.match(part))]
    named = {lead.lastgroup for lead in leads}
    if "current" not in named or dates.find(text):
        return False
    return len(named) > 2 or ("pending" in named and len(leads) == len(parts) and "," not in text)


def settle(steps: list[StatusChange]) -> StatusChange:
    """The change that counts: the latest by date where all are dated, else the last written."""
    days = [day for step in steps if step.date and (day := step.date.under(None))]
    dated = len(days) == len(steps)
    if dated:
        steps = [step for _, step in sorted(zip(days, steps, strict=True), key=lambda p: p[0])]
    result = steps[0]
    for step in steps[1:]:
        if _overrides(result, step, by_date=dated and len(set(days)) == len(days)):
            result = step
    return result


def mentions_retirement(text: str) -> bool:
    return bool(_RETIRING.search(_DENIED.sub(" ", fold(text))))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _overrides(earlier: StatusChange, later: StatusChange, *, by_date: bool) -> bool:
    if earlier.status == later.status:
        return earlier.date is None
    if later.status == "current":
        return by_date or earlier.status == "pending"
    if later.status == "pending":
        return earlier.status == "current" and (by_date or later.date is None)
    if later.status == "partly_superseded":
        return earlier.status == "current"
    # "Deprecated: superseded by 9" names a successor. A rejected record never had one.
    return by_date or earlier.status not in ("superseded", "refused")


def _clauses(masked: str) -> Iterator[tuple[int, int, bool]]:
    """Where each clause starts and ends, and whether an arrow leads to it."""
    start, after_arrow = 0, False
    for found in _CLAUSE_END.finditer(masked + "\n"):
        # Two statuses may follow each other with nothing between: "Accepted Superseded by 9".
        first = _LEAD.match(masked, start, found.start())
        second = first and _LEAD.match(masked, first.end(), found.start())
        if second and second.lastgroup in DROPPED:
            split = second.start("partly" if second["partly"] else second.lastgroup)
            yield start, split, after_arrow
            start, after_arrow = split, False
        yield start, found.start(), after_arrow
        # "Draft (=> Accepted)" says where it is heading, not where it is.
        start, after_arrow = found.end(), bool(found["arrow"] and masked[start : found.start()])


def _describes_another(before: str, clause: str) -> bool:
    """In "Accepted, replaces ADR-3 (deprecated)", it is the other record that is deprecated."""
    if clause.startswith("and ") and _ANOTHER_SUBJECT.search(before[-80:]):
        return True
    return bool(_ANOTHER_RECORD.search(before[-80:])) and not _PART_REPLACED.search(clause)


def _status(lead: re.Match[str], rest: str) -> Status:
    status = next(status for status in WORDS if lead[status])
    if status in ("superseded", "retracted") and (lead["partly"] or _SOME_REMAINS.search(rest)):
        return "partly_superseded"
    if status == "current" and _HEDGE.search(rest):
        return "pending"
    if lead["partly"] and not lead[0].endswith("implemented"):
        return "pending"
    return status


def _is_change(status: Status, clause: str, steps: list[StatusChange], *, stressed: bool) -> bool:
    """Whether a later clause moves the record on, or only comments: "Accepted, pending rollout"."""
    if _CONDITION.search(clause) or re.search(r"\b(?:originally|initially)\b", clause):
        return False
    if status in DROPPED or status == "partly_superseded":
        return True
    if clause.lstrip().startswith("was"):
        return False
    if status == "pending":
        return bool(steps) and clause.strip(" *_.)") in ("draft", "proposed", "provisional")
    return stressed and bool(steps)


def _date_beside(text: str, masked: str, start: int, end: int) -> dates.Written | None:
    """The date in "2024-05-24 - Accepted" or "Accepted (2024-05-24)"."""
    beside = re.match(rf"[\W_]*?{DATE}+", masked[end:])
    return dates.find(text[:start]) or (dates.find(text[end:]) if beside else None)
