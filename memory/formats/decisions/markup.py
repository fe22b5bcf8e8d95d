"""The outline of a Markdown, reStructuredText or AsciiDoc document, and its text made plain.

Each is first rewritten as plain Markdown. Records bend their markup freely: `#8. Title` is a
heading, and so is `**Status**`.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import PurePosixPath
from urllib.parse import unquote

from memory.formats import front_matter, markdown
from memory.formats.front_matter import Settings
from memory.formats.words import tidy

BULLET = re.compile(r"\s*(?:[-*+•]+|\d{1,3}[.)])\s+")
INLINE_LINK = re.compile(
    r"!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,300})\] ?\(<?(?P<target>[^()<>]{0,500})>?\)"
)
_RULE = re.compile(r"([-=^*#+\"'_.])\1{2,}")
_RST_RULE = re.compile(r"([-=~^*#+\"'`_.])\1{2,}")
_CRAMPED_HEADING = re.compile(r"(?m)^( {0,3}#{1,6})(?=\d+\.\s|[A-Za-z])")
_BOLD_HEADING = re.compile(
    r"(?i)(?:\*\*|__)((?:status|statut|estado|stato|[ck]ontext[eo]?|d[eé]cisi[oó]n(?: outcome)?"
    r"|entscheidung|cons[eé]quences|konsequenzen|consecuencias)[ :]*)(?:\*\*|__):?"
)
_COMMENT = re.compile(r"(`[^`\n]*`)|<!--(?:(?!<!--)[\s\S])*?-->|\{/\*.{0,500}?\*/\}")
_HIDDEN_RST = re.compile(r"\s*\.\.(?: (?:code|code-block|sourcecode|toctree)::|$| (?!.*::))")
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|em|strong|span|div|br|sup|sub|font|mark|small|center|img|table|thead|tbody"
    r"|tr|details|summary|h\d)\b[^<>]{0,300}>",
    re.IGNORECASE,
)
# Right under the title, a block of several fields is the record's own, and not an example.
_FENCED_FIELDS = re.compile(r"\A(\n*# .*\n+)```\w*\n((?:[A-Z][\w -]{1,20}:.*\n){2,12})```")
_LONGEST_LINE = 5_000
BOLD_LEVEL = 7
# Stands where a block of code was.
OMITTED = "[…]"
# Starts each line of code, on its way to `Section.code`.
_CODE = "\ue002"


@dataclass(slots=True)
class Section:
    """A heading and the lines up to the next one. The lines before any heading have level 0."""

    level: int
    title: str
    lines: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    # About something else, such as an option, whose status is not the record's.
    is_aside: bool = False


def outline(path: str, text: str, beside: Settings) -> list[Section]:
    """The document's sections, without comments and code. Metadata opens the first."""
    settings, text = front_matter.split(tidy(text))
    sections = [Section(0, "")]
    for name, pairs in groupby(beside + settings, itemgetter(0)):
        values = ", ".join(" ".join(value.split()) for _, value in pairs)
        sections[0].lines += [f"{name}: {values}", ""]
    for part in _parts(path, _as_markdown(text, PurePosixPath(path).suffix.lower())):
        if isinstance(part, Section):
            sections.append(part)
        elif part.startswith(_CODE):
            sections[-1].code.append(part[1:])
            sections[-1].lines.append("")
        elif bold := _BOLD_HEADING.fullmatch(part):
            sections.append(Section(BOLD_LEVEL, bold[1]))
        else:
            sections[-1].lines.append(part)
    return sections


def paragraphs(lines: list[str]) -> list[str]:
    """Each paragraph, list item and table row. Lines that were only wrapped keep a newline."""
    found: list[list[str]] = [[]]
    for line in lines:
        line = line.lstrip("> \t")
        if not line or BULLET.match(line) or line.startswith("|"):
            found.append([])
        if line:
            found[-1].append(line)
    return ["\n".join(paragraph) for paragraph in found if paragraph]


def unstyled(text: str) -> str:
    """The text without emphasis, tags or what is struck through. Links and code stay."""
    text = re.sub(r"(?s)~~+[^~]{1,500}~~+|<(s|del|strike)>.{0,500}?</\1>", "", text)
    pieces = re.split(r"(`+[^`]+`+|\]\([^()]{0,500}\))", text)
    pieces[::2] = [_without_emphasis(piece) for piece in pieces[::2]]
    return "".join(pieces).replace("``", "`").strip()


def plain(text: str) -> str:
    """The text on one line, as a reader of the rendered page sees it."""
    text = INLINE_LINK.sub(lambda link: "" if link[0][0] == "!" else link["label"], text)
    return " ".join(unstyled(text).split())


def _without_emphasis(text: str) -> str:
    text = _TAG.sub("", re.sub(r"(?i)<br ?/?>", " ", text)).replace("**", "")
    text = re.sub(r"(?<![\w*/.])\*([^\s*][^*]{0,300})(?<!\s)\*(?!\w)", r"\1", text)
    text = re.sub(r"(?<!\w)(__?)([^\s_][^_]{0,300})\1(?!\w)", r"\2", text)
    return re.sub(r"&\w{2,8};", lambda entity: html.unescape(entity[0]), text)


def _parts(path: str, text: str) -> Iterator[Section | str]:
    """The headings, and the lines between them."""
    lines, done = text.split("\n"), 0
    for block in markdown.walk(markdown.parse(text, file=path)):
        is_heading = block.kind == "heading" and lines[block.start].lstrip().startswith("#")
        if is_heading or block.kind in ("fence", "comment"):
            yield from _uncommented(lines[done : block.start])
            done = block.end
        if is_heading:
            title = re.sub(r"\{ ?#[^{}]*\}$", "", _uncommented([block.text])[0])
            yield Section(len(block.markup), title.rstrip("# "))
        elif block.kind == "fence":
            yield from (_CODE + block.text, OMITTED, "")
    yield from _uncommented(lines[done:])


def _uncommented(lines: list[str]) -> list[str]:
    text = _COMMENT.sub(lambda found: found[1] or "", "\n".join(lines))
    return [line.rstrip() for line in text.split("\n")]


def _as_markdown(text: str, suffix: str) -> str:
    text = "\n".join(line[:_LONGEST_LINE].rstrip() for line in text.split("\n"))
    text = _FENCED_FIELDS.sub(r"\1\2", text)
    if suffix in (".adoc", ".asciidoc"):
        text = re.sub(r"(?ms)^(----|\.\.\.\.|////)$.*?(?:^\1$|\Z)", _as_code, text)
        text = re.sub(r"(?m)^//.*\n?", "", text)
        # A table may give each cell a line, with an empty one between rows.
        text = re.sub(r"(?m)^(\| ?[\w -]{1,30})\n(\|[^|\n=]*)$(?=\n(?:\n|\|===))", r"\1 \2", text)
        text = re.sub(r"(?m)^(?:\|===|\[cols|\[source).*\n?", "", text)
        text = re.sub(r"(?m)^={1,6}(?= )", lambda marks: "#" * len(marks[0]), text)
    lines = _without_rst_blocks(text.split("\n")) if suffix == ".rst" else text.split("\n")
    text = _with_hashes(lines, is_rst=suffix == ".rst")
    return _links_inlined(_CRAMPED_HEADING.sub(r"\1 ", text))


def _as_code(block: re.Match[str]) -> str:
    return _CODE + block[0].replace("\n", " ")


def _with_hashes(lines: list[str], *, is_rst: bool) -> str:
    """Underlined headings as `## Heading`. reStructuredText ranks underlines as they appear."""
    ranks = [] if is_rst else ["=", "-"]
    kept: list[str] = []
    for line in lines:
        is_rule = (_RST_RULE if is_rst else _RULE).fullmatch(line)
        if is_rule and (is_rst or line[0] in ranks) and _is_underlined(kept, line[0]):
            ranks += [line[0]] * (line[0] not in ranks)
            kept[-1] = f"{'#' * min(ranks.index(line[0]) + 1, 6)} {kept[-1].strip()}"
        kept.append("" if is_rule else line)
    return "\n".join(kept)


def _is_underlined(body: list[str], rule: str) -> bool:
    """A rule under one short line makes a heading. Under `key: value` it closes front matter."""
    above, title = ["", "", *body[-2:]][-2:]
    if not title or title.startswith(("#", "```", "~~~")) or (above and len(title) > 30):
        return False
    not_a_title = r"(?i)[-*|>]|(?!adr|title|decision)[a-z -]{1,20}:\s*\S"
    return rule != "-" or not re.match(not_a_title, title)


def _without_rst_blocks(lines: list[str]) -> list[str]:
    kept = []
    hidden_below: int | None = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if hidden_below is not None and (not line or indent > hidden_below):
            kept.append(line and _CODE + line)
            continue
        hidden_below = None
        if kept and kept[-1].lstrip().startswith("* - ") and line.lstrip().startswith("- "):
            kept[-1] = f"| {kept[-1].lstrip()[4:]} | {line.lstrip()[2:]} |"
        elif link := re.match(r"\.\. _`?([^:`]+)`?: (\S+)", line):
            kept.append(f"[{link[1]}]: {link[2]}")
        elif _HIDDEN_RST.match(line):
            hidden_below = indent
        elif line.lstrip().startswith(".. "):
            kept.append(line.partition("::")[2].strip())
        elif line.endswith("::"):
            hidden_below = indent
            kept.append(line[:-1])
        else:
            kept.append("" if re.fullmatch(r"\s*\+[-=+]+", line) else line)
    return kept


def _links_inlined(text: str) -> str:
    """Every kind of link as `[label](target)`, and HTML table cells as Markdown's."""
    definition = re.compile(r"(?m)^ {0,3}\[([^\]\n]{1,200})\]: +<?([^\s>]+).*$")
    # A footnote is a paragraph like any other, and not the definition of a link.
    text = re.sub(r"(?m)^\[\^\w{1,40}\]: *", "\n", text)
    text = re.sub(r"\[\^\w{1,40}\](?![*+`])", "", text)
    targets = {name.lower(): target for name, target in definition.findall(text)}

    def named(found: re.Match[str]) -> str:
        target = targets.get((found[2] or found[1]).lower())
        return f"[{found[1]}]({target})" if target else found[0]

    text = definition.sub("", text)
    text = re.sub(r"\[\[([^\[\]|\n]{1,200})(?:\|[^\[\]\n]{0,200})?\]\]", r"[\1](\1)", text)
    text = re.sub(r"\[([^\[\]]{1,200})\](?:\[([^\[\]]{0,200})\])?(?!\()", named, text)
    text = re.sub(r"`([^`]{1,200})`_()(?!\w)", named, text)
    text = re.sub(
        r"(?::(?:doc|ref):)?`([^`<]{1,200}?)\s<([^`<>]{1,300})>`_{0,2}", r"[\1](\2)", text
    )
    text = re.sub(r":(?:doc|ref):`([^`]{1,200})`", r"[\1](\1)", text)
    text = re.sub(r"\b(?:xref|link):([^\s\[]{1,300})\[([^\]]{0,200})\]", r"[\2](\1)", text)
    text = re.sub(r"<<([^\s,<>]{1,300}), ?([^<>]{0,200})>>", r"[\2](\1)", text)
    text = re.sub(r'<a href="([^"]{1,300})"[^<>]{0,99}>([^<]{0,200})</a>', r"[\2](\1)", text)
    text = re.sub(r"!\[[^\]]{0,99}\]\(\S{0,30}shields\.io/badge/([^\s)]{1,99})\)", _badge, text)
    return re.sub(r"</t[dh]>\s{0,99}<t[dh][^<>]{0,99}>|</?t[dh]\b[^<>]{0,99}>", "|", text)


def _badge(found: re.Match[str]) -> str:
    name, _, rest = unquote(found[1]).replace("_", " ").partition("-")
    return f"{name}: {rest.rpartition('-')[0]}"
