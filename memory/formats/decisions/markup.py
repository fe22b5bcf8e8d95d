"""The outline of a Markdown, reStructuredText or AsciiDoc document, and its text made plain.

Decision records bend their markup too freely for a strict parser: front matter lacks a fence,
`#8. Title` is a heading, and so is `**Status**`.
"""

import html
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from memory.formats.words import tidy

BULLET = re.compile(r"\s*(?:[-*+•]+|\d{1,3}[.)])\s+")
INLINE_LINK = re.compile(
    r"!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,300})\] ?\(<?(?P<target>[^()<>]{0,500})>?\)"
)
_FENCE = re.compile(r"[\s>]*(`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$))")
_RULE = re.compile(r"([-=~^*#+\"'`_.])\1{2,}\s*")
_HEADING = re.compile(r" {0,3}(#{1,6})(?!#)(?:\s+|(?=\d+\.\s|[A-Za-z]))(.*)")
_ASCIIDOC_HEADING = re.compile(r"(={1,6})\s+(.*)")
_BOLD_LINE = re.compile(r"(?:\*\*|__)([^*_]{1,40})(?:\*\*|__):?\s*")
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


@dataclass(slots=True)
class Section:
    """A heading and the lines up to the next one. The lines before any heading have level 0."""

    level: int
    title: str
    lines: list[str] = field(default_factory=list)
    # About something else, such as an option, whose status is not the record's.
    is_aside: bool = False


def outline(text: str, suffix: str) -> list[Section]:
    """The document's sections, without comments and code."""
    lines = [line[:_LONGEST_LINE].rstrip() for line in tidy(text).split("\n")]
    front, lines = _front_matter(lines)
    lines = _FENCED_FIELDS.sub(r"\1\2", "\n".join(lines)).split("\n")
    lines = _without_rst_blocks(lines) if suffix == ".rst" else _without_code(lines, suffix)
    heading = _ASCIIDOC_HEADING if suffix in (".adoc", ".asciidoc") else _HEADING
    sections = [Section(0, "", [*front, ""])]
    underlines = [] if suffix == ".rst" else ["=", "-"]
    for line in _links_inlined(lines):
        body = sections[-1].lines
        if _RULE.fullmatch(line):
            if _is_underlined(body, line[0]) and (line[0] in underlines or suffix == ".rst"):
                underlines += [line[0]] * (line[0] not in underlines)
                sections.append(Section(underlines.index(line[0]) + 1, body.pop().strip()))
            else:
                body.append("")
        elif found := heading.fullmatch(line):
            sections.append(Section(len(found[1]), found[2].rstrip("# ")))
        elif (found := _BOLD_LINE.fullmatch(line)) and _is_bold_heading(found[1]):
            sections.append(Section(BOLD_LEVEL, found[1]))
        else:
            body.append(line)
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


def _is_bold_heading(text: str) -> bool:
    return bool(
        re.fullmatch(
            r"(?i)(?:status|statut|estado|stato|[ck]ontext[eo]?|d[eé]cisi[oó]n(?: outcome)?"
            r"|entscheidung|cons[eé]quences|konsequenzen|consecuencias)[ :]*",
            text,
        )
    )


def _is_underlined(body: list[str], rule: str) -> bool:
    """A rule under one short line makes a heading. Under `key: value` it closes front matter."""
    if not body or not body[-1] or (len(body) > 1 and body[-2] and len(body[-1]) > 30):
        return False
    not_a_title = r"(?i)[-*|>]|(?!adr|title|decision)[a-z -]{1,20}:\s*\S"
    return rule != "-" or not re.match(not_a_title, body[-1])


def _front_matter(lines: list[str]) -> tuple[list[str], list[str]]:
    start = next((n for n, line in enumerate(lines) if line), 0)
    if lines[start] in ("---", "+++") and lines[start] in lines[start + 1 : start + 80]:
        end = lines.index(lines[start], start + 1)
        if re.match(r"[\w -]+[:=]|# ", "".join(lines[start + 1 : end])):
            front = (re.sub(r"^#.*|\s#\s.*", "", line) for line in lines[start + 1 : end])
            return [re.sub(r"^(\w+) ?= ?", r"\1: ", line) for line in front], lines[end + 1 :]
    return [], lines


def _without_code(lines: list[str], suffix: str) -> list[str]:
    asciidoc = suffix in (".adoc", ".asciidoc")
    kept = []
    closing = ""
    for line in lines:
        if closing == "-->" and closing in line:
            line, closing = line.partition("-->")[2], ""
        if closing:
            closing = "" if line.lstrip("> \t").startswith(closing) else closing
        elif fence := _FENCE.match(line):
            closing = fence[1]
            kept += ["", OMITTED, ""]
        elif asciidoc and line in ("----", "....", "////"):
            closing = line
        elif not (asciidoc and line.startswith(("//", "|===", "[cols", "[source"))):
            line = re.sub(r"<!--.*?-->|\{/\*.*?\*/\}", "", line)
            if re.match(r"[^`]*<!--", line):
                line, closing = line.partition("<!--")[0], "-->"
            kept.append(line.rstrip())
    return kept


def _without_rst_blocks(lines: list[str]) -> list[str]:
    kept = []
    hidden_below: int | None = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if hidden_below is not None and (not line or indent > hidden_below):
            kept.append("")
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


def _links_inlined(lines: list[str]) -> list[str]:
    """Every kind of link as `[label](target)`, and HTML table cells as Markdown's."""
    definition = re.compile(r"(?m)^ {0,3}\[([^\]\n]{1,200})\]: +<?([^\s>]+).*$")
    # A footnote is a paragraph like any other, and not the definition of a link.
    text = re.sub(r"(?m)^\[\^\w{1,40}\]: *", "\n", "\n".join(lines))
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
    text = re.sub(r"</t[dh]>\s{0,99}<t[dh][^<>]{0,99}>|</?t[dh]\b[^<>]{0,99}>", "|", text)
    return text.split("\n")


def _badge(found: re.Match[str]) -> str:
    name, _, rest = unquote(found[1]).replace("_", " ").partition("-")
    return f"{name}: {rest.rpartition('-')[0]}"
