"""The values that a correction removes, and how to know them again in other statements."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from memory.text import vocabulary
from memory.text.particulars import HAN_NUMERAL, Sort, Term, is_code, noun_of, terms
from memory.text.sameness import UNSPACED_SCRIPTS
from memory.text.sentences import Sentence, sentences

# A correction of no more plain words than this is about them, whatever they are.
FEW_WORDS = 2
LONGEST_SUCCESSOR = 3
# Such as "go" or "3": it turns up everywhere, so it counts only as it is written.
SHORT_WORD = 2

_LETTER = rf"[^\W_{UNSPACED_SCRIPTS}]"
_PART_BREAK = re.compile(r"(?<=\w)[-_ ](?=\w)|(?<=[a-z])(?=[A-Z][a-z])")
_NAMED_NUMBER = re.compile(r"([^\W\d]\S*?)[:= ]+v?(\d[\d.]*)").fullmatch
_CODE_SPAN = re.compile(r"`[^`\n]+`")


class Value(NamedTuple):
    """Something that a replacement removes, and what stands in its place, if anything."""

    old: str
    new: str
    # It is the name of a folder, and means nothing outside a path.
    in_path: bool = False

    @property
    def spellings(self) -> list[str]:
        """Phrases for search. A statement that has the value has every word of one of them."""
        if quantity := _quantity(self.old):
            return [f"{number} {unit}" for number in quantity[0] for unit in quantity[1]]
        parts = _PART_BREAK.split(self.old)
        return list(dict.fromkeys([self.old, " ".join(parts), "".join(parts).lower()]))

    def appears_in(self, text: str) -> bool:
        """In any spelling: "5s" for "five seconds", `DRY_RUN` for `--dry-run`."""
        if len(self.old) <= SHORT_WORD and self.old.isascii() and self.old.isalpha():
            return self.old in text.replace("`", " ").split()
        if self.old.lower() in self.new.lower():
            text = re.sub(re.escape(self.new), " ", text, flags=re.IGNORECASE)
        return re.search(self._whole(self._any_spelling()), text, re.IGNORECASE) is not None

    @property
    def pattern(self) -> str:
        """Finds it as it is written, where that is not the start of the new value."""
        is_extended = self.new.lower().startswith(self.old.lower())
        return f"(?!{re.escape(self.new)})" * is_extended + self._whole(re.escape(self.old))

    def _any_spelling(self) -> str:
        if quantity := _quantity(self.old):
            numbers, units = ("|".join(map(re.escape, words)) for words in quantity)
            return f"(?:{numbers})[- ]?(?:{units})"
        if named := _NAMED_NUMBER(self.old):
            return rf"{re.escape(named[1])}(?:\.?js)?[\W_]{{0,4}}v?{re.escape(named[2])}"
        parts = _PART_BREAK.split(self.old)
        if len(parts) > 1:
            parts[0] = parts[0].removeprefix("--")
        return "[-_ ]?".join(map(re.escape, parts))

    def _whole(self, body: str) -> str:
        """So that "24 hours" is not in "124 hours", nor "五日" in "十五日"."""
        before = rf"(?<!{_LETTER})(?<!\d[.,:])" if re.match(_LETTER, self.old.lstrip("-")) else ""
        if re.match(HAN_NUMERAL, self.old):
            before = f"(?<!{HAN_NUMERAL})"
        after = rf"(?!{_LETTER}|[.,:]\d)" if re.match(_LETTER, self.old[-1]) else ""
        if self.in_path:
            return rf"(?:(?<=/){body}(?![\w-])|(?<![\w.-]){body}(?=/))"
        return before + body + after

    @property
    def is_distinctive(self) -> bool:
        """Whether a statement that has it probably depends on it, whatever else it says."""
        if is_code(self.old) or self.in_path:
            return True
        if self.old.isdecimal() and len(self.old) <= SHORT_WORD:
            return False
        is_word = self.old.isalpha() and (
            len(self.old) <= SHORT_WORD or all(term.sort is Sort.PLAIN for term in terms(self.old))
        )
        return bool(self.new) and not is_word

    def topic_in(self, text: str) -> set[str]:
        """The other words of the lines and sentences that have it."""
        having = [
            s for line in text.splitlines() for s in sentences(line) if self.appears_in(s.text)
        ]
        return {word for sentence in having for word in sentence.words} - Sentence(self.old).words


def removed_values(old: str, new: str) -> list[Value]:
    """What a replacement removes, as other entries would say it. A retraction's `new` is empty."""
    had, has = list(terms(old)), list(terms(new))
    old_keys, new_keys = {term.key for term in had}, {term.key for term in has}
    values: list[Value] = []
    words: list[Value] = []
    for gone, come in _changes(had, has):
        fresh = [term for term in come if term.key not in old_keys]
        # A value that is still said elsewhere is removed only if a new one took its place.
        lost = [term for term in gone if term.key not in new_keys or len(gone) == len(fresh) == 1]
        rivals = [term for term in lost if term.sort is Sort.VALUE]
        successor = _successor(gone, come, new) if len(rivals) == 1 else ""
        for run in _commands(rivals, old):
            values += _values(run, successor, old, is_exchanged=bool(come))
        swap = come[0].text if len(gone) == len(come) == 1 else ""
        words += [Value(term.text, swap) for term in lost if _is_plain_word(term)]
    if new and not values and len(words) <= FEW_WORDS:
        values = words
    return [value for value in dict.fromkeys(values) if not _is_commonplace(value.old)]


def _changes(had: list[Term], has: list[Term]) -> Iterator[tuple[list[Term], list[Term]]]:
    """Each stretch of the old terms that is not kept, with the new terms in its place."""
    old = new = 0
    kept = LCSseq.editops([term.key for term in had], [term.key for term in has])
    for block in kept.as_matching_blocks():
        if block.a > old:
            yield had[old : block.a], has[new : block.b]
        old, new = block.a + block.size, block.b + block.size


def _successor(gone: list[Term], come: list[Term], text: str) -> str:
    values = [term for term in come if term.sort is Sort.VALUE]
    if len(values) == 1:
        return values[0].text
    is_swap = len(gone) == 1 and 0 < len(come) <= LONGEST_SUCCESSOR
    return text[come[0].start : come[-1].end] if is_swap else ""


def _commands(lost: list[Term], text: str) -> Iterator[list[Term]]:
    """Those that stand in one piece of code go together, as in `make docs`."""
    spans = {
        place: code.start() for code in _CODE_SPAN.finditer(text) for place in range(*code.span())
    }
    return (list(run) for _, run in groupby(lost, lambda term: spans.get(term.start, term.start)))


def _values(run: list[Term], successor: str, text: str, *, is_exchanged: bool) -> Iterator[Value]:
    if len(run) > 1:
        yield Value(text[run[0].start : run[-1].end], "")
        is_name = run[0].text in vocabulary.TOOLS and is_exchanged
        run = [term for term in run if is_code(term.text) or (is_name and term is run[0])]
    for term in run:
        if term.start == 0 and term.text.isalpha() and not successor:
            continue  # What a statement is about is not a value that it gives.
        before, after = noun_of(term, text)
        if _is_commonplace(term.text) and (
            command := re.search(r"`([\w ]+ )$", text[: term.start])
        ):
            before = command[1]
        yield Value(before + term.text + after, successor and before + successor + after)
        if "/" in term.text and successor:
            yield from _changed_part(term.text.split("/"), successor.split("/"))


def _changed_part(old: Sequence[str], new: Sequence[str]) -> Iterator[Value]:
    """When a folder is renamed or a site moves, every path through it is wrong."""
    start = min(Prefix.similarity(old, new), len(old) - 1, len(new) - 1)
    kept = Postfix.similarity(old[start:], new[start:])
    kept = min(kept, len(old) - start - 1, len(new) - start - 1)

    def part(path: Sequence[str]) -> str:
        return "/".join(path[start : len(path) - kept])

    while _is_commonplace(part(old)) and (kept or start):
        start, kept = (start, kept - 1) if kept else (start - 1, 0)
    yield Value(part(old), part(new), in_path=part(old).isalnum())


def _is_plain_word(term: Term) -> bool:
    is_word = term.sort is Sort.PLAIN and len(term.text) > 1
    return is_word and term.text.lower() not in vocabulary.FUNCTION_WORDS | vocabulary.OPENERS


def _is_commonplace(text: str) -> bool:
    return text.lower().strip("./").removesuffix(".md") in vocabulary.COMMONPLACE


def _quantity(text: str) -> tuple[list[str], list[str]] | None:
    """The spellings of its number and of its unit."""
    found = list(terms(text))
    if len(found) != 1 or found[0].text != text or " " not in found[0].key:
        return None
    number, unit = found[0].key.split(" ", 1)
    if found[0].sort is not Sort.VALUE or not unit:
        return None
    written = re.match(rf"[^a-zA-Z\s{UNSPACED_SCRIPTS}]*\d|{HAN_NUMERAL}*", text)
    return list(filter(None, {number, written and written[0], *_NUMBERS[number]})), _UNITS[unit]


def _grouped(spellings: dict[str, str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for spelling, usual in spellings.items():
        groups[usual].append(spelling)
    return groups


_NUMBERS, _UNITS = _grouped(vocabulary.NUMBERS), _grouped(vocabulary.UNITS)
