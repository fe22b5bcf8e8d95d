"""Cutting one context file into rules, each with the headings and bullets above it."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from memory.formats.context import lead_ins, pointers
from memory.formats.context.lead_ins import LABEL_LENGTH, STOPS, ends_with_colon, is_label
from memory.formats.context.titles import BOLD, PART_LENGTH, SENTENCE_BREAK, title_of
from memory.formats.markdown import Block, parse, render, table_rows, unwrap, walk
from memory.formats.records import Record, Skipped
from memory.formats.words import shorten
from memory.limits import LIMITS
from memory.text.contexts import CONTEXT_SEPARATOR

CONTEXT_LENGTH = 1_000

# Ranks below the six heading levels.
_TAG_RANK, _BOLD_RANK = 7, 8
_CODE = ("fence", "code_block")
_PROSE = ("paragraph", "heading", "th", "td")
_LISTS = ("bullet_list", "ordered_list", "table")
_BOLD_LABEL = re.compile(r"\*\*[^*]+(:\*\*|\*\*:)\s*\S")
_FILE_TITLE = re.compile(r"[\w.-]+\.mdc?|\.\w+rules", re.IGNORECASE)
_SUMMARY = re.compile(r"<summary>(.*)</summary>")
_LAYOUT_TAGS = {"a", "br", "center", "details", "div", "hr", "img", "p", "picture", "source"}
_STRAY_BOLD = re.compile(r"(?<![/*])\*\*$")
_CELL_BORDER = re.compile(r"(?<!\\)\|")

Context = tuple[str, ...]


@dataclass(slots=True)
class _Heading:
    rank: int
    title: str
    block: Block
    used: bool = False


@dataclass
class Cutter:
    """Collects the rules of one file. `lines` are the file's lines as written.

    It cuts at every bullet and paragraph first, and then joins or drops what cannot stand alone.
    A record keeps the pieces that it came from, because sources from 0.1.0 are stored as those.
    """

    file: str
    lines: list[str]
    # With an empty statement for each that was dropped.
    all: list[Record] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # Every paragraph, heading and cell.
    prose: list[str] = field(default_factory=list)
    _has_headings: bool = False

    @property
    def records(self) -> list[Record]:
        return [record for record in self.all if record.statement]

    @property
    def dropped(self) -> list[Record]:
        return [piece for record in self.all if not record.statement for piece in record.pieces]

    def cut(self, text: str, context: Context, *, first_line: int = 0) -> None:
        blocks, start = self._parse(text, first_line), len(self.all)
        self._has_headings = any(block.kind == "heading" for block in blocks)
        self.prose += [unwrap(block.text) for block in walk(blocks) if block.kind in _PROSE]
        self._sections(blocks, context)
        for record in self.all[start:]:
            if ends_with_colon(record.statement) and not record.episode:
                self._trim(record, "a lead-in to nothing", has_list=False)
        self.all.sort(key=lambda record: record.line)

    def _parse(self, text: str, first_line: int) -> list[Block]:
        """Rules pasted with an indent are still rules, though Markdown calls them code."""
        blocks = []
        for block in parse(textwrap.dedent(text), file=self.file, first_line=first_line):
            if block.kind == "code_block" and re.search(r"^[-*] \S", block.text, re.M):
                blocks += parse(block.text, file=self.file, first_line=block.start)
            else:
                blocks.append(block)
        return blocks

    def _sections(self, blocks: list[Block], context: Context) -> None:
        headings: list[_Heading] = []
        body: list[Block] = []

        def close(rank: int) -> None:
            if any(block.kind not in ("comment", "hr") for block in body):
                for heading in headings:
                    heading.used = True
            inner, start = (*context, *(heading.title for heading in headings)), len(self.all)
            self._body(body, inner)
            if headings and headings[-1].block.kind == "paragraph" and len(body) == 1:
                self._complete(start, [headings[-1].block], body, inner[:-1])
            body.clear()
            while headings and headings[-1].rank >= rank:
                heading = headings.pop()
                self._bare_heading(heading, (*context, *(above.title for above in headings)))

        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if found := _as_heading(block, following):
                close(found.rank)
                for above in headings:
                    above.used = True
                headings.append(found)
            elif block.kind == "hr":
                close(_BOLD_RANK)
            else:
                body.append(block)
        close(0)

    def _bare_heading(self, heading: _Heading, context: Context) -> None:
        """A heading that no context carries in full may be a rule in its own right."""
        if not heading.title or (heading.used and len(heading.title) <= PART_LENGTH):
            return
        if len(heading.title.split()) >= 3 or len(heading.title.encode()) > 20:
            self._add(heading.title, [heading.block], context)
        else:
            self._skip(heading.block, "a heading with nothing under it")

    def _body(self, blocks: list[Block], context: Context) -> None:
        for block in blocks:
            if block.kind == "comment":
                self._skip(block, "a comment")
        groups = list(_with_their_code([b for b in blocks if b.kind not in ("comment", "tag")]))
        introduced: Context = ()
        starts = []
        for position, group in enumerate(groups):
            first = group[0]
            starts.append(len(self.all))
            following = groups[position + 1][0] if position + 1 < len(groups) else None
            inner, introduced = (*context, *introduced), ()
            if first.kind == "paragraph" and len(group) == 1:
                introduced = self._paragraph(first, following, context)
            elif first.kind == "ordered_list" and len(render(group)) <= LIMITS.text:
                self._add(render(group), group, inner)
            elif first.kind in ("bullet_list", "ordered_list"):
                for item in first.children:
                    self._item(item, inner)
            elif first.kind == "table":
                self._table(first, inner)
            elif first.kind == "blockquote":
                self._body(first.children, context)
            else:
                self._add(render(group), group, context)
            if position and [block.kind for block in groups[position - 1]] == ["paragraph"]:
                self._complete(starts[-2], groups[position - 1], group, context)

    def _complete(
        self, start: int, lead_in: list[Block], rest: list[Block], context: Context
    ) -> None:
        """Settles a lead-in and what follows it, whose records begin at `start`."""
        text, cut = render(lead_in), self.all[start:]
        if not (cut and ends_with_colon(text)):
            return
        blocks = sorted(lead_in + rest, key=lambda block: block.start)
        whole, items = render(blocks), [render(item.children) for item in rest[0].children]
        is_own = cut[0].line == lead_in[0].start + 1
        if rest[0].kind in ("paragraph", "blockquote"):
            is_one = is_own and not ends_with_colon(whole)
        else:
            is_one = rest[0].kind == "bullet_list" and lead_ins.is_completed_by(text, items)
        has_words = any(record.statement for record in cut[is_own:])
        if is_one and has_words and len(whole) <= LIMITS.text:
            del self.all[start:]
            self._add(whole, blocks, context)
            self.all[-1].formerly = tuple(piece for record in cut for piece in record.pieces)
        elif is_own and rest[0].kind in _LISTS and "\n" not in text:
            # The items carry its last sentence as their context.
            self._trim(cut[0], "" if has_words else "a lead-in to other files", has_list=True)

    def _trim(self, record: Record, why: str, *, has_list: bool) -> None:
        record.formerly = record.formerly or (replace(record),)
        record.statement = lead_ins.what_it_states(record.statement, has_list=has_list)
        if why and not record.statement:
            self.skipped.append(Skipped(f"{self.file}:{record.line}", why))

    def _paragraph(self, block: Block, following: Block | None, context: Context) -> Context:
        """Adds a paragraph, and returns what it says about the list that follows it."""
        text = unwrap(block.text)
        if following and following.kind in _LISTS and self._introduces(text):
            if not is_label(text) or _BOLD_LABEL.match(text):
                self._add(text, [block], context)
            return (title_of(SENTENCE_BREAK.split(text)[-1]),)
        lines = [line.strip() for line in block.text.split("\n")]
        if _one_rule_a_line(lines, plain=not self._has_headings):
            for number, line in enumerate(lines, block.start):
                self._add(unwrap(line), [Block("paragraph", number, number + 1)], context)
        else:
            self._add(text, [block], context)
        return ()

    def _introduces(self, text: str) -> bool:
        # In a file without headings, a few bare words above a list are its title.
        title = not self._has_headings and is_label(text) and text.replace(" ", "").isalpha()
        return title or ends_with_colon(text) or bool(_BOLD_LABEL.match(text))

    def _item(self, item: Block, context: Context) -> None:
        """A bullet keeps its own paragraphs, code and steps. Bullets under it are rules too."""
        nested = [block for block in item.children if block.kind in ("bullet_list", "table")]
        own = [block for block in item.children if block.kind not in ("bullet_list", "table")]
        text, start = render(own), len(self.all)
        topic = ends_with_colon(text) or (BOLD.fullmatch(text) and len(text.split()) < 3)
        if not (nested and topic and is_label(text)):
            self._add(text, own, context)
        for block in nested:
            self._body([block], (*context, title_of(text.partition("\n")[0])))
        if own and nested:
            self._complete(start, own, nested, context)

    def _table(self, table: Block, context: Context) -> None:
        for row, text in table_rows(table):
            written = self.lines[row.start].strip().lstrip("> ").strip("|")
            # The parser drops cells past the last column, as after a bare `|` in a command.
            overfull = len(_CELL_BORDER.split(written)) > len(row.children)
            self._add(" ".join(written.split()) if overfull else text, [row], context)

    def _add(self, statement: str, blocks: list[Block], context: Context) -> None:
        if not statement.strip():
            return
        start, end = blocks[0].start, blocks[-1].end
        record = Record(
            ref=str(start + 1),
            statement=statement,
            file=self.file,
            line=start + 1,
            context=join_context(context),
            kind="rule",
            raw="\n".join(self.lines[start:end]).rstrip("\n"),
        )
        if len(statement) > LIMITS.text:
            record.statement, record.episode = shorten(statement, LIMITS.text), statement
            record.note = "Too long for one statement: the whole text is kept as an episode."
        tidy = (context[0], *map(_without_stray_bold, context[1:])) if context else ()
        what = _not_a_rule(statement)
        if what or tidy != context:
            record = replace(record, context=join_context(tidy), formerly=(record,))
        if what:
            record.statement = ""
            self._skip(blocks[0], what)
        self.all.append(record)

    def _skip(self, block: Block, what: str) -> None:
        self.skipped.append(Skipped(f"{self.file}:{block.start + 1}", what))


def _not_a_rule(statement: str) -> str:
    if lead_ins.is_banner(statement):
        return "a banner"
    return "only a pointer" if pointers.only_points(statement) else ""


def _without_stray_bold(part: str) -> str:
    return part.replace("**", "") if _STRAY_BOLD.search(part) else part


def join_context(parts: Context) -> str:
    """The first part may be a long list of globs, so only the whole is limited there."""
    named = [part for part in parts if part]
    clipped = named[:1] + [shorten(part, PART_LENGTH) for part in named[1:]]
    return shorten(CONTEXT_SEPARATOR.join(clipped), CONTEXT_LENGTH)


def _as_heading(block: Block, following: Block | None) -> _Heading | None:
    text = unwrap(block.text)
    if block.kind == "heading":
        underlined = not block.markup.startswith("#")
        if underlined and (text.endswith(STOPS) or "\n" in block.text):
            return None  # A paragraph with a ruler right below it.
        rank = {"=": 1, "-": 2}.get(block.markup, len(block.markup))
        return _Heading(rank, "" if _FILE_TITLE.fullmatch(text) else title_of(text), block)
    if block.kind == "tag":
        name = text.strip("</>").split()[0]
        silent = text.startswith("</") or text.endswith("/>") or name.lower() in _LAYOUT_TAGS
        return _Heading(_TAG_RANK, "" if silent else name, block)
    if block.kind != "paragraph" or following is None:
        return None
    if summary := _SUMMARY.fullmatch(text):
        return _Heading(_BOLD_RANK, title_of(summary[1]), block)
    if BOLD.fullmatch(text):
        title = title_of(text)
        short = len(title) <= LABEL_LENGTH and not title.rstrip("\"”'").endswith(STOPS)
        if short and (ends_with_colon(text) or following.kind in _LISTS + _CODE):
            return _Heading(_BOLD_RANK, title, block)
    return None


def _with_their_code(blocks: list[Block]) -> Iterator[list[Block]]:
    """Groups each paragraph with the code, or the steps, that it leads up to."""
    group: list[Block] = []
    for block in blocks:
        last = group[-1] if group else None
        if last and last.kind == "bullet_list" and block.kind in _CODE:
            item = last.children[-1]
            if ends_with_colon(render(item.children)):
                longer = replace(item, children=[*item.children, block])
                group[-1] = replace(last, children=[*last.children[:-1], longer])
                continue
        if group and not _continues(group, block):
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def _continues(group: list[Block], block: Block) -> bool:
    last = group[-1]
    if block.kind in _CODE:
        belongs = group[0].kind in ("paragraph", "ordered_list")
    elif block.kind == "ordered_list":
        belongs = len(group) == 1 and last.kind == "paragraph" and ends_with_colon(last.text)
    else:
        return False
    return belongs and len(render([*group, block])) <= LIMITS.text


def _one_rule_a_line(lines: list[str], *, plain: bool) -> bool:
    """Whether the lines of a paragraph are separate rules, as in many a `.cursorrules`."""
    if len(lines) < 2:
        return False
    if all(_BOLD_LABEL.match(line) for line in lines):
        return True
    sentences = all(line.endswith(STOPS) for line in lines)
    return plain and (sentences or (len(lines) > 2 and all(line[:1].isupper() for line in lines)))
