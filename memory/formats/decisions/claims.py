"""What a record says about replacing other records, and about being replaced."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memory.formats import dates, statuses
from memory.formats.decisions.references import Catalogue, Mention
from memory.formats.status_words import BY, PARTLY, SUPERSEDED
from memory.formats.words import any_of, fold

_VERB = re.compile(
    rf"\b(?:(?P<passive>(?:{SUPERSEDED}|obsoleted|deprecated|reversed|reverted|revoked)"
    rf"(?:[^;\n\[]{{0,30}}?[\s_-])?{BY}|(?:wurde|ist|wird) durch|{SUPERSEDED})"
    r"|(?P<active>"
    + any_of(
        "super[sc]e+des?, super[sc]eding, replaces, replacing, obsoletes, deprecates, reverses, "
        "reverts, lost ab, reemplaza, sustituye, substitui, sostituisce, vervangt"
    )
    + ")|(?P<other>"
    + any_of(
        "amend(?:s|ed), extend(?:s|ed), refine[sd], builds on, relate[sd], see also, depends on, "
        "clarifie[sd], complements, implements, requires, keeps, erganzt, complete, complementa"
    )
    + "))"
)
_FILLER = any_of(
    "the, in, of, by, see, our, made, recorded, both, fully, entirely, old, earlier, previous, "
    "prior, original, adrs?, decisions?, records?, l, la, le, a, al, el, die, das, den, "
    "o, il, de, entscheidung, and (?:replaces|retires|reverses)"
)
_LEADS_IN = re.compile(rf"(?:[\W_]|{_FILLER})*+")
_JOINS = re.compile(r"(?s)(?:.{0,120}(?:[,&+/]|\b(?:and|et|und|y)\b))?[\W_]*(?:(?:l|la|el|a)\W+)?")
_NARROWS = re.compile(
    rf"'s|[\s,(—–:-]*(?:§|{PARTLY}|"
    + any_of(
        "only, sections?, for, regarding, as to, with respect to, where, insofar, on [a-z]+, "
        "points?, items?, clauses?, rules?, d\\d, decision \\d+, pour, sur, fur, para, en"
    )
    + ")"
)
_ONLY = re.compile(r"[\w\s-]{1,100} only\W*$")
_SENTENCE_END = re.compile(r";|(?<!\d)\.\s|\.\s(?=see\b)")
_UNREAL = re.compile(
    r"\b(?:not|never|no|nor|would|will|may|might|could|if|to be|nicht|ne)\b\W*\w*\W*$"
)
# In "by ADR-9, which was replaced by ADR-12", the second verb is about ADR-9.
_OF_ANOTHER = re.compile(rf"{statuses.LINK}\W*(?:which|itself|in turn)\b[a-z ]*$")
_BY_THIS = re.compile(
    rf"(?:\b(?:is|has been)|[-–—:(]) ?(?:now |hereby |therefore )?(?P<partly>{PARTLY} )?"
    rf"{SUPERSEDED} by this\b|\bis (?:now|hereby|therefore) {SUPERSEDED}\W*$"
)
_PARTLY_BEFORE = re.compile(rf"{PARTLY}\W*$")


@dataclass(frozen=True, slots=True)
class Supersession:
    """This record replaces `target`, or is replaced by it."""

    replaces: bool
    target: Mention
    partly: bool


def read(text: str, origin: str, catalogue: Catalogue) -> Iterator[Supersession]:
    """The claims in a line or paragraph whose subject is the record at `origin`."""
    mentions = catalogue.mentions(text, origin)
    masked = _masked(text, mentions)
    verbs = list(_VERB.finditer(masked))
    for verb, following in zip(verbs, [*verbs[1:], None], strict=False):
        before = masked[max(0, verb.start() - 40) : verb.start()]
        if verb["other"] or _UNREAL.search(before) or _OF_ANOTHER.search(before):
            continue
        end = following.start() if following else len(text)
        replaces = bool(verb["active"]) or _is_active(text[verb.start() : verb.end()])
        if replaces and (stop := _SENTENCE_END.search(masked, verb.end(), end)):
            end = stop.start()
        inside = [
            m for m in mentions if verb.end() <= m.start < end or m.start <= verb.start() < m.end
        ]
        if not inside and (ref := catalogue.titled(text[verb.end() : end].strip(" :"))):
            inside = [Mention(verb.end(), end, ref, ref, is_bare=False)]
        for target, partly in _targets(masked[:end], verb.end(), inside):
            if target.ref != origin:
                yield Supersession(replaces, target, partly or bool(_PARTLY_BEFORE.search(before)))


def read_reversed(sentence: str, origin: str, catalogue: Catalogue) -> Supersession | None:
    """The claim in "ADR-4 is superseded by this decision"."""
    verb = _BY_THIS.search(fold(sentence))
    if not verb:
        return None
    for mention in catalogue.mentions(sentence[: verb.start()], origin)[:1]:
        rest = fold(sentence[: mention.start] + sentence[mention.end : verb.start()])
        if mention.ref not in (None, origin) and not mention.is_bare:
            return Supersession(
                True, mention, partly=bool(verb["partly"]) or not _LEADS_IN.fullmatch(rest)
            )
    return None


def _is_active(verb: str) -> bool:
    """French and German tell "replaces" from "replaced" by an accent, or by what follows."""
    return verb.lower() in ("remplace", "ersetzt")


def _masked(text: str, mentions: list[Mention]) -> str:
    """Folded text with links hidden, but for one whose label is itself "Superseded by 9"."""
    masked = list(fold(text))
    for mention in mentions:
        verb = _VERB.match(fold(mention.text))
        if not (verb and not verb["other"]):
            masked[mention.start : mention.end] = statuses.LINK * (mention.end - mention.start)
    return "".join(masked)


def _targets(masked: str, start: int, mentions: list[Mention]) -> Iterator[tuple[Mention, bool]]:
    """The records listed after a verb, each with whether only a part of it is meant."""
    partly = None
    for mention in mentions:
        gap = masked[start : mention.start]
        direct = bool(_LEADS_IN.fullmatch(gap)) and "§" not in gap
        if mention.is_bare and not (direct or re.fullmatch(r"\W*(?:and|et|und|y)\W*", gap)):
            continue
        if partly is None:
            if len(gap) > 100:
                return
            partly = not direct
        elif not _JOINS.fullmatch(gap) or gap.count("(") > gap.count(")") or ". " in gap:
            continue
        after = dates.mask(masked[mention.end : mention.end + 60], statuses.DATE)
        narrowed = _NARROWS.match(after) or _ONLY.match(masked, mention.end)
        yield mention, partly or bool(narrowed)
        start = mention.end
