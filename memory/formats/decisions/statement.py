"""A record's statement: its title, and the opening of what was decided in its own words."""

import re
from collections.abc import Iterator

from memory.formats.decisions import markup, prose, standing
from memory.formats.decisions.document import Document, field_name, topic, without_fields
from memory.formats.words import any_of, label, shorten
from memory.limits import LIMITS

# Paragraphs are added until the core is this long. A list that has begun may run on to the most.
_ENOUGH = 200
_MOST = 900

_DECISION = (
    "(?:the |final |our |proposed |architectur(?:e|al) )?decisions?"
    "(?: outcomes?| made| taken| statement| summary| and [a-z]+| prise| retenue| tomada)?, "
    "entscheidung(?:en)?, ergebnis der entscheidung, beschluss, decisiones?, "
    "decisao, besluit, beslissing, "
    "resultat de la decision, resultado de la decision, chosen (?:option|solution|approach)"
)
# In the order in which they are tried.
_TOPICS = [
    re.compile(pattern)
    for pattern in (
        any_of(_DECISION),
        r"decision (?!drivers?|makers?|record|criteria|date|log|status|history).*|.* decision",
        any_of("tl dr, tldr, outcome, resolution, conclusion, (?:proposed )?solution, proposal"),
        any_of("summary, abstract, what, resume, zusammenfassung, resumen"),
    )
]
_ASIDE = re.compile(r"consequen|konsequenz|consecuencia|confirmation|pros|option|alternativ")


def has_decision(document: Document) -> bool:
    return any(_TOPICS[0].fullmatch(topic(section)) for section in document.sections)


def compose(document: Document) -> str:
    title = standing.without_mark(document.title) or document.name or document.path
    core = _with_option_named(next(filter(None, map(_opening, _passages(document))), ""), document)
    joint = " " if title.endswith((".", "?", "!", ":")) else ". "
    if label(core) == label(title):
        core = ""
    elif markup.BULLET.match(core):
        joint = joint.rstrip() + "\n"
    return shorten(f"{title}{joint}{core}" if core else title, LIMITS.text)


def decision(document: Document) -> str:
    """All of the decision, with its code. Where no section is named for it, it is the body."""
    sections = document.sections[document.head :] or document.sections[-1:]
    inside, level = [], None
    for section in sections:
        if level is None or section.level <= level:
            is_decision = any(pattern.fullmatch(topic(section)) for pattern in _TOPICS[:2])
            level = section.level if is_decision else None
        inside += [section] * (level is not None)
    parts = [[section.title, *section.lines, *section.code] for section in inside] or [
        [*without_fields(section.lines), *section.code]
        for section in sections
        if not field_name(topic(section))
    ]
    return " ".join(word for part in parts for line in part for word in line.split())


def _with_option_named(core: str, document: Document) -> str:
    """ "Chosen option 5." says nothing on its own, so the option's heading is added."""
    chosen = re.search(r"(?i)\boption (\w\w?)(?=\W*$|\.\s|,| was)", core[:60])
    if not chosen:
        return core
    heading = re.compile(rf"(?i)(?:option )?{chosen[1]}\s*[.:)–—-]\s*(.+)")
    titles = (markup.plain(section.title) for section in document.sections[document.head :])
    names = [found[1] for title in titles if (found := heading.fullmatch(title))]
    if len(names) != 1:
        return core
    return f"{core[: chosen.end()]} ({names[0]}){core[chosen.end() :]}"


def _passages(document: Document) -> Iterator[list[str]]:
    """The lines that may hold the decision, the likeliest first."""
    body = range(document.head, len(document.sections))
    for pattern in _TOPICS:
        found = [n for n in body if pattern.fullmatch(topic(document.sections[n]))]
        for index in sorted(found, key=lambda n: document.sections[n].level):
            yield _with_subsections(document, index)
    for section in document.sections:
        for paragraph in markup.paragraphs(section.lines):
            name, _, value = markup.plain(paragraph).partition(":")
            if re.fullmatch(r"(?i)\W*(?:d[eé]cisi[oó]n|entscheidung)\s*", name):
                yield [value]
    # With no heading at all under the title, the text itself is the decision.
    if not body:
        yield without_fields(document.sections[-1].lines)


def _with_subsections(document: Document, index: int) -> list[str]:
    section = document.sections[index]
    lines = list(section.lines)
    for below in document.sections[index + 1 :]:
        if below.level <= section.level or below.level == markup.BOLD_LEVEL:
            break
        if _ASIDE.search(topic(below)) and any(lines):
            break
        lines += ["", below.title.rstrip(":") + ":", "", *below.lines]
    return lines


def _opening(lines: list[str]) -> str:
    core = ""
    for paragraph in markup.paragraphs(lines):
        is_item = bool(markup.BULLET.match(paragraph))
        text = markup.plain(re.sub(r"^[*+•]+\s", "- ", paragraph))
        if not text or text.startswith("|") or prose.is_notice(text):
            continue
        if text == markup.OMITTED:
            core += f" {text}" * core.endswith(":")
            continue
        if len(core) >= _ENOUGH and not is_item and not core.endswith(":"):
            break
        if len(core) >= _ENOUGH and len(core) + len(text) > _MOST and not core.endswith(":"):
            return core + "\n…" * is_item
        if len(core) >= _ENOUGH // 2 and text.endswith(":") and not is_item:
            break
        core += ("\n" if core else "") + text
    return shorten(core, _MOST).rstrip(":")
