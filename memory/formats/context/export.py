"""The `agents-md` format: the record as a context file that reads back exactly.

An entry is a bullet that starts with its number, under a heading that is its context. Its further
lines are indented, and what Markdown would show as a heading, an entry or HTML is escaped.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt

from memory.errors import Invalid
from memory.formats.context.rules import Cutter
from memory.formats.records import Reading, Record
from memory.limits import LIMITS

FORMAT = "agents-md"
VERSION = 1

_PREFACE = "> Exported from Corrigenda"
_HEADER = re.compile(r"^<!-- corrigenda agents-md (\d{1,9}) ([^>]*)-->[ \t]*$", re.M)
_ENTRY = re.compile(r"[-*+] \\?\[(\d{1,9})(?:,[a-z_, ]+)?\\?\](?: (.*)|$)", re.S)
_SPAN = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
_FENCE = ("```", "~~~")
# What an editor or a decoder would change: outer white space, and unusual line breaks.
_FRAGILE = re.compile(r"&(?=#\d+;)|[\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029\ufeff]|\A\s|\s\Z")
_REFERENCE = re.compile(r"&#(\d{1,5});")
_HTML = re.compile(r"<(?!https?://)(?=[!?/A-Za-z])")
# A further line of a bullet, up to its first character.
_POSING = re.compile(
    r"""(?<=\n) [ \t]* (?=
        (?: > [ \t]* | (?: [-*+] | \d{1,9}[.)] ) [ \t]+ )*  # at any depth of quotes and lists:
        (?: \#+ (?:\s|$) | [=-]+ [ \t]* $                   # a heading, or its underline
          | \\? \[ \d | (?: [*+] | \d{1,9}[.)] ) [ \t]* $   # a label, or a bullet for one below
          | \[ (?: \\[\s\S] | [^]\[\\] )* \]:               # a link's definition, which is hidden
        )
    ) \S""",
    re.M | re.X,
)
_MARKDOWN = MarkdownIt()


@dataclass(frozen=True, slots=True)
class Exported:
    number: int
    statement: str
    context: str = ""
    marks: Sequence[str] = ()


def write(entries: Iterable[Exported], *, title: str, ledger: str, seq: int, head: str) -> str:
    sections: dict[str, list[Exported]] = {"": []}
    for entry in entries:
        sections.setdefault(entry.context, []).append(entry)
    numbers = _spans(sorted(entry.number for group in sections.values() for entry in group))
    parts = [
        f"<!-- corrigenda {FORMAT} {VERSION} ledger={ledger} head={seq}:{head} "
        f"entries={numbers} -->",
        f"# {_one_line(title)}",
        f"{_PREFACE} at head {seq}. Each statement starts with its entry number, and with\n"
        "> any marks: take care with those. Import an edited copy to propose your changes.",
    ]
    for context, group in sections.items():
        if context:
            parts.append(f"## {_one_line(context)}")
        if group:
            parts.append("\n".join(map(_bullet, group)))
    return "\n\n".join(parts) + "\n"


def is_export(text: str) -> bool:
    return _HEADER.search(text) is not None


def read(path: str, text: str) -> Reading:
    header = _HEADER.search(text)
    if header is None:
        raise Invalid(f"{path} is not an {FORMAT} export: its first line is missing.")
    if int(header[1]) > VERSION:
        raise Invalid(f"{path} was exported by a newer Corrigenda. Upgrade to import it.")
    fields = dict(field.partition("=")[::2] for field in header[2].split())
    lines = text.split("\n")
    first = text.count("\n", 0, header.start())
    cutter = Cutter(path, lines)
    cutter.cut("\n".join(lines[:first]), ())
    entries = list(_entries(cutter, _after_preface(lines, first + 1)))
    return Reading(
        FORMAT,
        sorted(entries + cutter.records, key=lambda record: record.line),
        cutter.skipped,
        dropped=cutter.dropped,
        ledger=fields.get("ledger", ""),
        exported=_numbers(fields.get("entries", ""), path),
    )


def _entries(cutter: Cutter, start: int) -> Iterator[Record]:
    """Yields the numbered entries, and hands whatever was typed between them to `cutter`."""
    lines, context, typed_from, fenced = cutter.lines, "", start, False

    def cut_typed(until: int) -> None:
        if (typed := "\n".join(lines[typed_from:until])).strip():
            cutter.cut(typed, (context,), first_line=typed_from)

    position = start
    while position < len(lines):
        line, end = lines[position], position + 1
        if found := _ENTRY.match(line):
            cut_typed(position)
            typed_from = end = _end_of_entry(lines, position)
            fenced = False
            yield _record(cutter.file, lines[position:end], position + 1, found, context)
        elif line.startswith(_FENCE):
            fenced = not fenced
        elif line.startswith("## ") and not fenced:
            cut_typed(position)
            context, typed_from = _unescape(line[3:].strip()), end
        position = end
    cut_typed(len(lines))


def _record(file: str, lines: list[str], line: int, found: re.Match[str], context: str) -> Record:
    text = "\n".join([found[2] or "", *(further.removeprefix("  ") for further in lines[1:])])
    return Record(
        ref=str(line),
        statement=_unescape(text.strip()),
        file=file,
        line=line,
        context=context,
        kind="rule",
        raw="\n".join(lines),
        entry=int(found[1]),
    )


def _end_of_entry(lines: list[str], start: int) -> int:
    end = start + 1
    for position in range(start + 1, len(lines)):
        line = lines[position]
        if not line.strip():
            continue
        runs_on = position == end and line[0].isalpha()
        if not (line.startswith(("  ", "\t")) or runs_on):
            break
        end = position + 1
    return end


def _after_preface(lines: list[str], position: int) -> int:
    for opening in ("# ", _PREFACE):
        while position < len(lines) and not lines[position].strip():
            position += 1
        if position < len(lines) and lines[position].startswith(opening):
            position += 1
    while position < len(lines) and lines[position].startswith(">"):
        position += 1
    return position


def _bullet(entry: Exported) -> str:
    label = ", ".join([str(entry.number), *dict.fromkeys(entry.marks)])
    lines = _escape(entry.statement).split("\n")
    # A fence only works at the start of a line.
    first = "" if lines[0].startswith(_FENCE) else f" {lines.pop(0)}"
    bullet = "\n".join([f"- [{label}]{first}", *(f"  {line}" if line else "" for line in lines)])
    return _defused(bullet) if _poses(bullet) else bullet


def _poses(bullet: str) -> bool:
    """Whether it has such marks outside its code, where an escape would show."""
    tags, marks = len(_HTML.findall(bullet)), list(_POSING.finditer(bullet))
    if not (tags or marks):
        return False
    fenced: set[int] = set()
    for token in _MARKDOWN.parse(bullet):
        if token.type == "fence" and token.map:
            fenced.update(range(*token.map))
        for each in (token, *(token.children or ())):
            if each.type in ("fence", "code_inline"):
                tags -= len(_HTML.findall(each.content))
    return tags > 0 or any(bullet.count("\n", 0, mark.start()) not in fenced for mark in marks)


def _defused(text: str) -> str:
    text = _POSING.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", text)
    return _HTML.sub("&#60;", text)


def _escape(text: str) -> str:
    return _FRAGILE.sub(lambda found: f"&#{ord(found[0])};", text)


def _one_line(text: str) -> str:
    return _defused(_escape(text).replace("\n", "&#10;"))


def _unescape(text: str) -> str:
    return _REFERENCE.sub(lambda found: chr(int(found[1])), text)


def _spans(numbers: list[int]) -> str:
    """1, 2, 3 and 7 as "1-3,7". The list tells a deleted line from one that was never there."""
    spans = []
    for _, pairs in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        spans.append(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]))
    return ",".join(spans)


def _numbers(spans: str, path: str) -> tuple[int, ...]:
    ranges = [range(int(low), int(high or low) + 1) for low, high in _SPAN.findall(spans)]
    if sum(map(len, ranges)) > LIMITS.import_records:
        raise Invalid(f"{path} lists more than {LIMITS.import_records:,} entries, the limit.")
    return tuple(itertools.chain.from_iterable(ranges))
