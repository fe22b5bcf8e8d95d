"""A decision record taken apart: its title, its labelled fields and its sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from memory.formats import dates, front_matter, statuses
from memory.formats.decisions import markup
from memory.formats.decisions.markup import Section
from memory.formats.status_words import BY, NOTHING, PARTLY, SUPERSEDED
from memory.formats.words import any_of, fold, label

_LABELS = {
    "status": "(?:adr |decision |current |document |final )?(?:status|state), "
    "status (?:update|history|log|date|of (?:the )?decision), statut(?: de la decision)?, "
    "status and [a-z]+(?: [a-z]+)?, lifecycle, etat, zustand, estado(?: actual)?, estatus, "
    "situacao, stato",
    "date": "date, (?:decision|proposal|creation) date, created, datum, fecha, "
    "date (?:of decision|decided|accepted|created|proposed), "
    "(?:decided|accepted|created|proposed) (?:on|at|date), date de (?:la )?decision, data, revdate",
    "began": "(?:start|effective|approval|acceptance|publication|adoption|original|issue) date, "
    "date (?!superseded|deprecated|due|(?:of )?(?:next|last|review))[a-z]+(?: [a-z]+)?, "
    "decided, started",
    "updated": "(?:last )?(?:updated|modified), last update",
    "ended": "(?:superseded|deprecated|deprecation|retired) (?:on|date|at), date superseded",
    "author": "authors?, author s, deciders?, decision makers?, decided by, owners?, auteurs?, "
    "decideurs?, contributeurs, autor(?:en|es)?, entscheider, decisores",
    "title": "title, titre, titel, titulo",
    "tags": "tags",
    "replaces": "super[sc]edes?, replaces, obsoletes, remplace, ersetzt, lost ab, "
    "(?:reemplaza|sustituye)(?: a)?, substitui, sostituisce, vervangt",
    "replaced_by": f"{SUPERSEDED} {BY}, obsoleted by, successor",
}
_IN_OTHER_SCRIPTS = {
    **dict.fromkeys(("ステータス", "状態", "状态", "狀態", "상태", "статус"), "status"),
    **dict.fromkeys(("決定", "決定事項", "决定", "决策", "결정", "решение"), "decision"),
    **dict.fromkeys(("日付", "決定日", "作成日", "日期", "날짜", "дата"), "date"),
}
# "Supersedes (partial)" and "Partly superseded by" are links, to a part.
_QUALIFIER = re.compile(rf"\([^()]*\)|{PARTLY}")
NO_VALUE = re.compile(
    rf"[^a-z\d]*+(?:$|(?:adr\W*)?(?:x{{2,}}|[ny]{{3,}})|{NOTHING}|(?:no|not|if)\b)"
)
_MOST_STATUS_LINES = 100
_LONGEST_STATUS = 1_000
_FIELDS = {name: re.compile(any_of(labels)) for name, labels in _LABELS.items()}
_LABELLED = re.compile(
    r"[^\w\[]*(?P<label>[^\W\d][\w ()&/'-]{0,40}?)\s*(?:::?|：)(?!//)\s*(?P<value>.*)"
)
_WITHOUT_COLON = re.compile(
    r"\W*(?P<label>Status|Statut|Estado|Date|Datum|Created)\s+"
    r"(?:[-–—=]\s+|(?=[A-Z]\w+(?:$| by )|(?:\w+ )?\d[\w ,./-]{5,20}$))(?P<value>.+)"
)
_ASIDE = re.compile(
    r"option|alternativ|pros and cons|opcion|rejected|considered|\b(?:phase|step|milestone)s?\b"
    r"|\b(?:approaches|candidates|proposals|solutions)\b"
)
# Several fields may share a line: "Date: 3 May. Status: accepted | Deciders: Mira".
_NEXT_FIELD = re.compile(
    r"(?i)(?:[|·•;,.—–]|\s-|(?<=\d)|\s)\s(?=(?:status|statut|estado|date|datum|fecha|deciders"
    r"|authors?|super[sc]edes|super[sc]eded by) ?:)"
)
_HEAD = re.compile(r"(?:meta ?data|meta|header|document (?:control|info\w*)|info\w*|details)")
_NUMBERING = re.compile(
    r"(?i)^(?:\[?(?:m?adr|dr|decision(?: record)?|architect\w+ decision record(?: \(adr\))?)"
    r"[\s#:_-]*"
    r"(?:[a-z]{1,8}-)?\d+(?:-\d\d-\d\d)?[a-z]?\]?|(?-i:[A-Z]{2,5})-\d+(?=\s*[:—–-])|\d{4}-\d\d-\d\d"
    r"|\d{1,4}(?=[.:)]\s|\s+[-—–:|])|0\d+|adr(?=\s*:)|title(?=:))[\s.:)|·—–-]*"
)
_BODY_TITLES = re.compile(
    r"[ck]ontext[eo]?(?: and problem statement)?|decision(?: outcome)?|entscheidung|summary|problem"
    r"|background|consequences|introduction|abstract|changelog|table of contents"
)


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    value: str
    # Whether it stands where a record describes itself, and not, say, under one of its options.
    in_head: bool


@dataclass(slots=True)
class Document:
    path: str
    text: str
    # As written, with its number.
    heading: str
    sections: list[Section]
    # How many of the sections come before the body.
    head: int
    fields: list[Field]

    def values(self, name: str) -> list[str]:
        return [field.value for field in self.fields if field.name == name and field.in_head]

    @property
    def is_log(self) -> bool:
        """Whether this one file holds many records, each under a heading with its own status."""
        numbers = (re.match(r"(?i)\W*(?:adr|dr?|dec)\W?(\d+)", s.title) for s in self.sections)
        stated = sum(field.name == "status" for field in self.fields)
        return stated > 1 and len({number[1] for number in numbers if number}) > 2

    @property
    def name(self) -> str:
        """The file's name without its suffix, or its folder's if it is that folder's README."""
        path = PurePosixPath(self.path)
        return path.parent.name if path.stem.lower() in ("readme", "index") else path.stem

    @property
    def title(self) -> str:
        named = unnumbered(re.sub(r"(?<!\d)[-_]|[-_](?!\d)", " ", self.name))
        return unnumbered(markup.plain(self.heading.replace("~~", ""))) or (
            named[:1].upper() + named[1:]
        )


def parse(path: str, text: str, metadata: str = "") -> Document:
    """`metadata` is the YAML file that lies beside it."""
    beside = front_matter.load(metadata[: front_matter.LONGEST]) if metadata else None
    sections = _statuses_as_text(markup.outline(path, text, beside or []))
    title = _title_index(sections)
    head = title + 1
    while head < len(sections) and _continues_head(sections[head]):
        head += 1
    _mark_asides(sections[head:])
    fields = [field for n, section in enumerate(sections) for field in _fields(section, n < head)]
    named = (
        re.sub(r"""^(["'])(.*)\1$""", r"\2", f.value.strip())
        for f in fields
        if f.name == "title" and f.in_head
    )
    heading = sections[title].title if unnumbered(sections[title].title) else ""
    return Document(path, text, next(named, "") or heading, sections, head, fields)


def unnumbered(title: str) -> str:
    return _NUMBERING.sub("", title).strip()


def topic(section: Section) -> str:
    """A section's heading as plain words, without its number."""
    if name := _IN_OTHER_SCRIPTS.get(section.title.lower()):
        return name
    return re.sub(r"^(?:\d+ )+", "", label(markup.plain(section.title)))


@lru_cache(maxsize=1024)
def field_name(text: str) -> str | None:
    text = _IN_OTHER_SCRIPTS.get(text.strip("*_:： ").lower(), text)
    # A heading may be given in two scripts: "状态 (Status)".
    words = " ".join(word for word in label(text).split() if word.isascii())
    if words == "remplace" and "é" in text.lower():
        return None
    bare = label(_QUALIFIER.sub(" ", fold(text)))
    named = (name for each in (words, bare) for name in _FIELDS if _FIELDS[name].fullmatch(each))
    return next(named, None)


def without_fields(lines: list[str]) -> list[str]:
    """The lines, with a blank one in place of each that is a field such as `Date: 3 May`."""
    labels = (_LABELLED.match(markup.unstyled(line)) for line in lines)
    return [
        "" if found and field_name(found["label"]) else line
        for line, found in zip(lines, labels, strict=True)
    ]


def _statuses_as_text(sections: list[Section]) -> list[Section]:
    """Under "## Status", the status itself is sometimes set as a heading."""
    kept = sections[:1]
    for section in sections[1:]:
        is_empty_status = field_name(topic(kept[-1])) == "status" and not any(kept[-1].lines)
        if is_empty_status and statuses.read(section.title):
            kept[-1].lines += [section.title, *section.lines]
        else:
            kept.append(section)
    return kept


def _mark_asides(body: list[Section]) -> None:
    level = None
    for section in body:
        if level is None or section.level <= level:
            level = section.level if _ASIDE.search(topic(section)) else None
        section.is_aside = level is not None


def _title_index(sections: list[Section]) -> int:
    """The first heading is the title, unless the record has none and starts with its body."""
    for index, section in enumerate(sections[1:3], 1):
        labelled = _LABELLED.match(section.title)
        if field_name(topic(section)) or _BODY_TITLES.fullmatch(topic(section)):
            break
        is_notice = len(topic(section).split()) == 1 and statuses.mentions_retirement(section.title)
        if not is_notice and not (labelled and field_name(labelled["label"]) == "status"):
            return index
    return 0


def _continues_head(section: Section) -> bool:
    name = topic(section)
    if field_name(name) or _HEAD.fullmatch(name):
        return True
    labelled = _LABELLED.match(markup.unstyled(section.title))
    return bool(labelled and field_name(labelled["label"]))


def _fields(section: Section, in_head: bool) -> Iterator[Field]:
    if section.is_aside:
        return
    name = field_name(topic(section))
    # A "Status" subsection deep in the body may be an option's, and "State" may be any topic.
    speaks_for_record = in_head or (section.level <= 2 and topic(section) != "state")
    rows = _table_rows([_chosen(line) for line in section.lines], name)
    lines = [markup.unstyled(line.lstrip("> ")) for line in rows]
    if name == "status":
        yield from (Field(name, text, speaks_for_record) for text in _entries(lines))
    elif name and (paragraphs := markup.paragraphs(lines)):
        yield Field(name, ", ".join(map(_unbulleted, paragraphs)), speaks_for_record)
    in_head = in_head or (speaks_for_record and bool(name or _HEAD.fullmatch(topic(section))))
    for found, value in _labelled([markup.unstyled(section.title), "", *lines]):
        yield Field(found, value, in_head)


def _chosen(line: str) -> str:
    """Of a template's "Proposed | **Accepted** | Rejected", the one that is set in bold."""
    name, colon, choices = line.partition(":") if ":" in line[:20] else ("", "", line)
    bold = re.findall(r"\*\*(\w[^*|/]+)\*\*", choices)
    if len(bold) == 1 and statuses.read(bold[0]) and statuses.is_choice(choices):
        return f"{name}{colon} {bold[0]}"
    return line


def _labelled(lines: list[str]) -> Iterator[tuple[str, str]]:
    lines = [part for line in lines for part in _NEXT_FIELD.split(line)]
    for n, line in enumerate(lines):
        found = _LABELLED.match(line) or _WITHOUT_COLON.match(line)
        name = field_name(found["label"] if found else line if len(line) < 12 else "")
        if not name or not (found or name == "status"):
            continue
        value = found["value"] if found else ""
        rest = lines[n + 1 : n + 12]
        partly = "partly " * bool(found and re.search(rf"{PARTLY}|\bonly", fold(found["label"])))
        if value.strip("|>- "):
            is_link = name in ("replaces", "replaced_by") and not NO_VALUE.match(fold(value))
            yield name, " ".join([partly * is_link + value, *_wrapped(rest)])[:_LONGEST_STATUS]
        else:
            entries = _entries(_block_below(rest, under_bullet=bool(markup.BULLET.match(line))))
            # An empty field may be followed by unrelated text, but hardly by an unrelated list.
            if name == "status" or any(rest[:1]) or markup.BULLET.match("".join(rest[1:2])):
                yield from ((name, partly + entry) for entry in entries)


def _wrapped(lines: list[str]) -> Iterator[str]:
    for line in lines:
        labelled = _LABELLED.match(line)
        if not line or markup.BULLET.match(line) or (labelled and not line[0].islower()):
            return
        if labelled and len(labelled["label"].split()) < 3:
            return
        yield line


def _block_below(lines: list[str], *, under_bullet: bool) -> list[str]:
    block: list[str] = []
    for line in lines:
        labelled = _LABELLED.match(line)
        if labelled and not statuses.changes(line, is_status=False):
            break
        if not line and (block or under_bullet):
            break
        block += [line] if line else []
    return block


def _entries(lines: list[str]) -> list[str]:
    """The separate statements of a status section. Of a list of tick boxes, the ticked ones."""
    entries: list[str] = []
    for paragraph in markup.paragraphs(lines[:_MOST_STATUS_LINES]):
        if not re.match(r"\[ ?\]|☐", _unbulleted(paragraph)):
            text = re.sub(r"^\[[xX]\]", "", _unbulleted(paragraph))
            entries += [entry[:_LONGEST_STATUS] for entry in _split_lines(text)]
    return entries


def _split_lines(paragraph: str) -> list[str]:
    """A line starts afresh if it opens with a date or a capital. Otherwise it was only wrapped."""
    entries: list[str] = []
    for line in paragraph.split("\n"):
        hanging = entries and re.search(
            r"(?i)(?:\b(?:by|and|not|partly|partially)|[,:]|edes)$", entries[-1][-20:]
        )
        opens = line[:1].isupper() or line[:1] > "\u2100" or dates.find(line[:12])
        if entries and (hanging or not opens or line.startswith("ADR")):
            entries[-1] += " " + line
        else:
            entries.append(line)
    return entries


def _unbulleted(text: str) -> str:
    bullet = markup.BULLET.match(text)
    return text[bullet.end() :] if bullet and not dates.find(text[:20]) else text.lstrip("-*+ ")


def _table_rows(lines: list[str], section_name: str | None) -> Iterator[str]:
    """The lines, with table rows as `label: value`, whichever way the table runs."""
    columns: list[str] = []
    for n, line in enumerate(lines):
        if re.fullmatch(r"[\s|:-]*\|[\s|:-]*", line):
            continue
        is_row = line.lstrip().startswith("|") or " | " in line[:14]
        if not is_row or (line[0] != "|" and statuses.is_choice(line)):
            columns = []
            yield line
            continue
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        names = [field_name(cell) for cell in cells]
        ruled = bool(re.fullmatch(r"[\s|:-]+", "".join(lines[n + 1 : n + 2])))
        if not columns and ruled and "status" in names and (len(cells) > 2 or all(names)):
            columns = cells
        elif columns and section_name != "status":
            yield from (f"- {name}: {cell}" for name, cell in zip(columns, cells, strict=False))
        elif names[0] and len(cells) > 1:
            yield f"- {cells[0].replace(':', '')}: {' | '.join(cells[1:])}"
        else:
            yield "- " + " - ".join(cells)
