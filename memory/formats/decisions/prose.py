"""What a record's sentences say of its standing, outside its status: banners, updates, links."""

import re
from collections.abc import Iterator

from memory.formats import dates, statuses
from memory.formats.decisions import claims, markup, phrasing
from memory.formats.decisions.claims import Supersession
from memory.formats.decisions.document import Document, field_name, topic, without_fields
from memory.formats.decisions.references import Catalogue
from memory.formats.status_words import PARTLY, SUPERSEDED
from memory.formats.statuses import StatusChange
from memory.formats.words import any_of, fold

_ITSELF = any_of(
    "this (?:adr|(?:architectur[a-z]+ )?decision(?: record)?|record|document|proposal|rfc), "
    "cette (?:adr|decision), cet adr, ce document, diese[rs]? (?:adr|entscheidung|dokument), "
    "est[ae] (?:adr|decision|documento)"
)
_ABOUT_ITSELF = re.compile(
    rf"(?:^|[.:!—–;\]-]\s|\b(?:note that|however,|(?:19|20)\d\d,?)\s)[^\w\[]*({_ITSELF})"
)
_PART_OF_ITSELF = re.compile(
    rf"\b(?:of|in|from) {_ITSELF} (?:is|are|was|were|ha(?:s|ve) been) (?:\w+ )?({SUPERSEDED} by)"
)
_SAYS_IT_REPLACES = re.compile(
    rf"(?:\W*[\w ]{{1,30}}: )?(?:{_ITSELF}|this|it|[^\w\[]*)\s*(?:\w+ and )?"
    rf"(?:(?:also|therefore|thus|fully|hereby|formally|effectively|{PARTLY}) )?"
    + any_of(
        "super[sc]edes, replaces, obsoletes, remplace, ersetzt, reemplaza, sustituye, substitui, "
        "sostituisce, vervangt"
    )
)
_ADMONITION = re.compile(r"^\[!\w+\]\s*|^(?:!!!|:::) ?\w+\s*")


def without_links(text: str) -> str:
    """The text with links hidden: a linked record's title says nothing about this one."""

    def hidden(link: re.Match[str]) -> str:
        is_status = mark(link["label"]) or re.match(r"(?i)super[sc]eded", link["label"])
        return link["label"] if is_status else statuses.LINK

    return markup.INLINE_LINK.sub(hidden, text).replace("`", "").replace("\n", " ")


def mark(text: str) -> StatusChange | None:
    """The status that `text` is, if it is little else."""
    steps = statuses.changes(text, is_status=False)
    is_short = len(re.findall(r"[^\W\d]+", text)) == 1 or re.search(r"(?i)\b(?:by|partly)\b", text)
    return steps[0] if steps and is_short else None


def is_notice(text: str) -> bool:
    """Whether a paragraph opens by saying that the record no longer stands."""
    return _retirement(text) is not None


def notices(document: Document, catalogue: Catalogue) -> Iterator[tuple[str, StatusChange]]:
    """Statements outside the status that retire the record: banners, updates and last lines."""
    for index, section in enumerate(document.sections):
        in_head = index < document.head
        if in_head and field_name(topic(section)):
            continue
        lines = without_fields(section.lines) if in_head else section.lines
        paragraphs = [_ADMONITION.sub("", text) for text in _paragraphs(lines)]
        banner = mark(markup.plain(section.title)) if index <= document.head else None
        if banner and banner.status in ("superseded", "retracted"):
            yield " ".join([section.title, *paragraphs[:1]]), banner
        is_main = (section.level <= 2 or section is document.sections[-1]) and not section.is_aside
        for text in paragraphs:
            itself = _ABOUT_ITSELF.search(fold(text))
            if itself and (step := _retirement(text[itself.start(1) :])):
                # Under an option, "this proposal" is the option.
                is_option = section.is_aside and topic(section) != "rejected"
                if not is_option or step.status in ("superseded", "partly_superseded"):
                    yield text[itself.start(1) :], step
            elif in_head and _PART_OF_ITSELF.search(fold(text)):
                yield text, StatusChange("partly_superseded")
            elif not _is_field(text) and (step := _retirement(text)):
                # Even under the title, "Rejected: Kafka" is about an option.
                is_banner = in_head and (step.status != "refused" or mark(text))
                if is_banner or (is_main and _speaks_for_record(text, document, catalogue)):
                    yield text, step


def predecessors(document: Document, catalogue: Catalogue) -> Iterator[Supersession]:
    """Sentences such as "This decision supersedes ADR-4", wherever they stand."""
    for section in document.sections:
        if section.is_aside:
            continue
        for text in _paragraphs(section.lines):
            for sentence in re.split(r"(?<=[^\d\s][.!])\s(?=[A-Z])|; ", text):
                if _SAYS_IT_REPLACES.match(fold(sentence)):
                    found = claims.read(sentence, document.path, catalogue)
                    yield from (c for c in found if c.replaces and _is_named(c))
                elif found_reversed := claims.read_reversed(sentence, document.path, catalogue):
                    yield found_reversed


def successors(document: Document, catalogue: Catalogue) -> Iterator[Supersession]:
    """Every "superseded by" that names a record, for one that is known to be superseded."""
    for section in document.sections:
        for text in _paragraphs(section.lines):
            found = claims.read(text, document.path, catalogue)
            yield from (c for c in found if not c.replaces and c.target.ref and not c.partly)


def _paragraphs(lines: list[str]) -> list[str]:
    texts = (markup.unstyled(text).replace("\n", " ") for text in markup.paragraphs(lines))
    return [phrasing.direct(text) for text in texts]


def _retirement(text: str) -> StatusChange | None:
    words = without_links(text[:1000]).lstrip("; ")
    opening = re.split(r"[;,(|]|\.\s", words, maxsplit=1)[0]
    if not statuses.changes(opening, is_status=False):
        return None
    step = statuses.settle(statuses.changes(words, is_status=False) or [StatusChange("pending")])
    return step if step.status not in ("current", "pending") else None


def _is_field(text: str) -> bool:
    name, colon, _ = text.partition(":")
    return bool(colon) and field_name(name) in ("replaces", "replaced_by", "ended")


def _speaks_for_record(text: str, document: Document, catalogue: Catalogue) -> bool:
    """In the body, "Superseded by" needs a record to follow it, or a label that says what it is."""
    if re.match(r"(?i)[\W\d]*(?:status|update)\b", text) or (dates.find(text[:30]) and mark(text)):
        return True
    found = claims.read(text, document.path, catalogue)
    return any(claim.target.ref and not claim.replaces and not claim.partly for claim in found)


def _is_named(claim: Supersession) -> bool:
    """In prose, "replaces 3 servers" names no record, though "replaces 0003" does."""
    target = claim.target
    return bool(target.ref) and (not target.is_bare or target.text.startswith("0"))
