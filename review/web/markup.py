"""People's words as HTML: their Markdown is shown as such, and nothing else in them is markup.

The HTML has only inline elements, which CSS lays out as blocks. It is therefore valid inside a
paragraph, a label or a link, and a row can cut it off with `.clamp`.
"""

import re
from collections.abc import Iterable, Iterator

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from memory.text.cleaning import HIDDEN, describe

_MAX_NESTING = 20
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:|//", re.IGNORECASE)
_FOLLOWABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
# Brackets belong to an address only in pairs, and the punctuation after it is the sentence's.
_IN_ADDRESS = r"[^\s<>()\[\]\"“”、。，；（）「」]"
_ADDRESS = re.compile(rf"\b(https?://(?:{_IN_ADDRESS}|\({_IN_ADDRESS}*\))+(?<![.,:;!?'’*]))")
# What Markdown would take for emphasis in `__init__`, `src/**/*.ts`, `2*3*4`, `*.py` and `f(*)`.
_NOT_EMPHASIS = re.compile(
    r"__+|(?<=[/\\])[*_]+|(?a:(?<=\w)[*_]++(?=\.?\w)|\*(?=\.\w))"
    r"|(?<=\()\*(?=[-)])|(?<=\")\*(?=\")"
)


def visible(text: str) -> SafeString:
    """Someone's text, escaped, with a badge for each character that would not show."""

    def badge(found: re.Match[str]) -> str:
        name = describe(found[0])
        return format_html(
            '<span class="hidden-character" title="{}">{}</span>', name, name.split()[0]
        )

    return mark_safe(HIDDEN.sub(badge, escape(text)))


def as_text(parts: Iterable[str]) -> SafeString:
    """Parts that are HTML already, as one text with its own direction."""
    return format_html('<span class="text" dir="auto">{}</span>', mark_safe("".join(parts)))


def rendered(text: str, *, linked: bool) -> SafeString:
    """Unless `linked`, a link is only marked as one, so that the text can stand in another."""
    return _of_tokens(text, _MARKDOWN.parse(text), linked)


def is_marked_up(text: str) -> bool:
    """Whether showing its Markdown leaves out some of its characters."""
    return rendered(text, linked=False) != as_text([visible(text)])


def heading(text: str) -> SafeString:
    """A context, or a part of one. There "1. Setup" begins no list."""
    return _of_tokens(text, _MARKDOWN.parseInline(text), linked=False)


def _of_tokens(text: str, tokens: list[Token], linked: bool) -> SafeString:
    # Past its limit the parser drops blocks without a word, and emphasis has no limit at all.
    levels = (inner.level for token in tokens for inner in [token, *(token.children or ())])
    if max(levels, default=0) >= _MAX_NESTING - 1:
        return as_text([visible(text)])
    return as_text(_blocks(SyntaxTreeNode(tokens), linked))


def _blocks(parent: SyntaxTreeNode, linked: bool) -> Iterator[str]:
    for position, block in enumerate(parent.children):
        if block.type == "fence":
            # A language's name is no part of the code. Anything longer might be.
            info = f"{block.info}\n" if len(block.info.split()) > 1 else ""
            code = visible(info + block.content.rstrip("\n"))
            yield f'<code class="block" dir="ltr">{code}</code>'
        elif block.type == "inline":
            yield from _inlines(block, linked)
        elif block.type == "paragraph":
            words = "".join(_blocks(block, linked))
            yield f'<span class="block">{words}</span>' if position else words
        else:
            for item in block.children:
                marker = "•" if item.markup in "-*" else item.info + item.markup
                body = "".join(_blocks(item, linked))
                yield f'<span class="item"><span>{marker} </span><span>{body}</span></span>'


def _inlines(parent: SyntaxTreeNode, linked: bool) -> Iterator[str]:
    for node in parent.children:
        if node.type == "code_inline":
            yield f"<code>{visible(node.content)}</code>"
        elif node.type in ("em", "strong"):
            yield f"<{node.tag}>{''.join(_inlines(node, linked))}</{node.tag}>"
        elif node.type == "link":
            yield _link(node, linked)
        else:
            for position, part in enumerate(_ADDRESS.split(node.content)):
                yield _anchor(part, visible(part)) if linked and position % 2 else visible(part)


def _link(node: SyntaxTreeNode, linked: bool) -> str:
    address, label = str(node.attrs["href"]), "".join(_inlines(node, linked=False))
    written = visible(_MARKDOWN.normalizeLinkText(address))
    if not (label and _FOLLOWABLE.match(address)):
        # A path in some repository leads nowhere from here, so the reader is told it.
        is_told = written.removeprefix("./") in label
        shown = label if is_told else f"{label} (<code>{written}</code>)"
    elif linked:
        shown = _anchor(address, label)
    else:
        shown = f'<span class="link" title="{escape(address)}">{label}</span>'
    return f"{shown} “{visible(str(title))}”" if (title := node.attrs.get("title")) else shown


def _anchor(address: str, label: str) -> str:
    return f'<a href="{escape(address)}" rel="noreferrer nofollow">{label}</a>'


def _plain_stars(state: StateInline, silent: bool) -> bool:
    if found := _NOT_EMPHASIS.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


class _Markdown(MarkdownIt):
    """With no HTML or images. Nor escapes, entities or headings: most words here were typed
    without Markdown in mind, and `\\\\host`, `&amp;` and `# of seats` mean what they say."""

    def __init__(self) -> None:
        super().__init__("zero", {"maxNesting": _MAX_NESTING})
        self.enable(["fence", "list", "backticks", "emphasis", "link", "autolink"])
        self.inline.ruler.before("emphasis", "plain_stars", _plain_stars)

    def validateLink(self, url: str) -> bool:
        return bool(_FOLLOWABLE.match(url)) or not _SCHEME.match(url)


_MARKDOWN = _Markdown()
