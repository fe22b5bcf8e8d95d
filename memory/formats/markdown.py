"""Markdown as a tree of blocks. Inline markup is left as it was written."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from memory.errors import Invalid

MAX_DEPTH = 60

_TAG_LINE = re.compile(r"</?[A-Za-z][\w-]*(\s+[\w-]+=(\"[^\"]*\"|'[^']*'))*\s*/?>\s*")
_TYPED_BULLET = re.compile(r"^([ \t]*)[•◦▪●‣][ \t]*", re.M)
_CODE_OR_COMMENT = re.compile(r"(`[^`]*`)|(?<![ \t])[ \t]*<!--(?:(?!<!--).)*?-->", re.S)
# Scripts that put no space between words, and so none where a line was wrapped.
UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
_UNSPACED_BREAK = re.compile(rf"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])")


@dataclass(slots=True)
class Block:
    """`start` and `end` slice the file's lines. `kind` is markdown-it's, `tag` or `comment`."""

    kind: str
    start: int
    end: int
    text: str = ""
    markup: str = ""
    info: str = ""
    children: list["Block"] = field(default_factory=list)


def parse(text: str, *, file: str, first_line: int = 0) -> list[Block]:
    # Text pasted from a word processor has its own bullets, and spaces that do not break.
    text = _TYPED_BULLET.sub(r"\1- ", text.replace("\u00a0", " "))
    tokens: list[Token] = []
    _MARKDOWN.block.parse(text, _MARKDOWN, {"no_comment_before": 0}, tokens)
    path = [Block("root", 0, 0)]
    for token in tokens:
        if token.nesting < 0:
            path.pop()
        elif token.type == "inline":
            path[-1].text = token.content
        else:
            start, end = (first_line + line for line in token.map or (0, 0))
            # Past its own limit the parser drops text without a word.
            if token.level >= MAX_DEPTH:
                raise Invalid(f"{file}, line {start + 1}: lists or quotes are nested too deeply.")
            kind = token.type.removesuffix("_open")
            block = Block(kind, start, end, token.content, token.markup, token.info)
            path[-1].children.append(block)
            if token.nesting > 0:
                path.append(block)
    return path[0].children


def walk(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from walk(block.children)


def unwrap(text: str) -> str:
    """A paragraph on one line, without its comments."""
    if "\n" not in text and "<!--" not in text:
        return text.strip()
    text = _CODE_OR_COMMENT.sub(lambda found: found[1] or "", text)
    lines = "\n".join(line.strip() for line in text.split("\n"))
    return _UNSPACED_BREAK.sub("", lines).replace("\n", " ").strip()


def render(blocks: list[Block]) -> str:
    """Blocks as one text that is the same however the file was wrapped, indented or numbered."""
    return "\n".join(filter(None, map(_render, blocks)))


def table_rows(table: Block) -> list[tuple[Block, str]]:
    """Each row as a statement that names its columns. A lone header stands for itself."""
    header, *rows = (row for section in table.children for row in section.children)
    names = [unwrap(cell.text) for cell in header.children]
    if not rows:
        return [(header, "; ".join(filter(None, names)))]
    return [(row, _labelled(names, row)) for row in rows]


def _labelled(names: list[str], row: Block) -> str:
    cells = zip(names, (unwrap(cell.text) for cell in row.children), strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)


def _render(block: Block) -> str:
    match block.kind:
        case "paragraph" | "heading":
            return unwrap(block.text)
        case "fence" | "code_block":
            code = "\n".join(line.rstrip() for line in block.text.split("\n")).strip("\n")
            fence = block.markup or "```"
            return f"{fence}{block.info.strip()}\n{code}\n{fence}" if code else ""
        case "ordered_list":
            steps = enumerate(block.children, int(block.children[0].info))
            return "\n".join(_item(f"{number}. ", item) for number, item in steps)
        case "bullet_list":
            return "\n".join(_item("- ", item) for item in block.children)
        case "table":
            return "\n".join(f"- {text}" for _, text in table_rows(block) if text)
    return render(block.children)


def _item(marker: str, item: Block) -> str:
    lines = render(item.children).split("\n")
    rest = [" " * len(marker) + line if line else "" for line in lines[1:]]
    return "\n".join([(marker + lines[0]).rstrip(), *rest])


def _aside(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A comment or a lone tag. CommonMark's HTML blocks would swallow the rules after a tag."""
    start = state.bMarks[line] + state.tShift[line]
    if state.is_code_block(line) or not state.src.startswith("<", start):
        return False
    if _TAG_LINE.fullmatch(state.src, start, state.eMarks[line]):
        kind, last = "tag", line
    else:
        kind, last = "comment", _last_line_of_comment(state, start, line, end_line)
    if last == end_line:
        return False
    if not silent:
        token = state.push(kind, "", 0)
        token.map, token.content = [line, last + 1], state.src[start : state.eMarks[last]].strip()
        state.line = last + 1
    return True


def _last_line_of_comment(state: StateBlock, start: int, line: int, end_line: int) -> int:
    """`end_line` if no comment starts here, or if it is never closed at the end of a line."""
    if not state.src.startswith("<!--", start) or start < state.env["no_comment_before"]:
        return end_line
    found = state.src.find("-->", start)
    close = found + len("-->") if found >= 0 else len(state.src) + 1
    last = bisect_left(state.eMarks, close, line, end_line)
    if last < end_line and not state.src[close : state.eMarks[last]].strip():
        return last
    # Remembered, or a file of opening marks would be searched once for each of them.
    state.env["no_comment_before"] = close
    return end_line


_MARKDOWN = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_DEPTH + 4})
_MARKDOWN.enable("table").disable("reference")
_MARKDOWN.block.ruler.before("heading", "aside", _aside, {"alt": ["paragraph", "blockquote"]})
