"""No silent loss: the particulars that an old statement has and a new one lacks."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory.gate.sameness import UNSPACED_SCRIPTS
from memory.gate.wording import compare

_LETTER = rf"[^\W{UNSPACED_SCRIPTS}]"
_WORD = re.compile(
    rf"(?:--?|[@.$])?(?<!{_LETTER}){_LETTER}+(?:[-./:@'’,]{_LETTER}+)*[+#%]*|[不没禁勿无]"
)
_CODE = re.compile(r"`([^`\n]+)`")
_IDENTIFIER = re.compile(r"[\d_./@+#$]|^-|.[A-Z]")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEGATIONS = _words(
    "no not never none nobody nothing neither nor without cannot except unless only avoid pas "
    "jamais aucun sans nicht nie kein keine ohne nunca sin 不 没 禁 勿 无"
)
_DATES_AND_NUMBERS = _words(
    "monday tuesday wednesday thursday friday saturday sunday january february march april "
    "june july august september october november december noon midnight hourly daily nightly "
    "weekly monthly quarterly yearly zero one two three four five six seven eight nine ten "
    "eleven twelve twenty thirty hundred thousand million once twice half"
)
_PLAIN = _words(
    "a all also always an and any are as at be been before after but by can do does each "
    "every for from has have he i if in is it its may must of on or our please she should so "
    "that the their them then there these they this those to was we when where which while "
    "will with you your"
)
# What follows one of these is usually a tool, whatever its case: "use yarn", "built with vite".
_NAMES_NEXT = _words("use uses using used run runs via with prefer install")
# A value is easier to find elsewhere, and safer to rewrite, with its unit: "24 hours", not "24".
_UNIT = re.compile(rf" ?(?:{_LETTER}+|%|[{UNSPACED_SCRIPTS}]{{1,2}})")
_LABEL = re.compile(rf"{_LETTER}+[:= ]{{1,3}}$")


class Value(NamedTuple):
    """Something that a replacement removes, and what stands in its place, if anything."""

    old: str
    new: str

    def appears_in(self, text: str) -> bool:
        return self._pattern().search(text) is not None

    def rewrite(self, text: str) -> str:
        return self._pattern().sub(lambda _: self.new, text) if self.new else text

    def _pattern(self) -> re.Pattern[str]:
        return re.compile(
            rf"(?<!{_LETTER})(?<!\d[.,:]){re.escape(self.old)}(?!{_LETTER}|[.,:]\d)", re.IGNORECASE
        )


def losses(olds: Iterable[str], new: str) -> list[str]:
    """Numbers, versions, dates, names, identifiers and negations that `new` drops."""
    kept = {_fold(word) for word in _WORD.findall(new)}
    lost: dict[str, str] = {}
    for old in olds:
        for word in _particulars(old):
            if _fold(word) not in kept:
                lost.setdefault(_fold(word), word)
    return list(lost.values())


def removed_values(old: str, new: str) -> list[Value]:
    """The values that a replacement removes, in the form in which other entries would say them."""
    lost = set(losses([old], new))
    values = []
    position = 0
    for piece in compare(old, new):
        before, after = old[:position], old[position + len(piece.old) :]
        position += len(piece.old)
        gone, instead = piece.old.strip(), piece.new.strip()
        words = [word for word in _WORD.findall(gone) if word in lost and not _is_negation(word)]
        if not piece.changed or not words:
            continue
        if len(gone.split()) > 3:
            values += [Value(_with_unit(word, old), "") for word in words]
        elif gone.isdecimal() and (unit := _UNIT.match(after)) and unit[0].strip() not in _PLAIN:
            values.append(Value(gone + unit[0], instead and instead + unit[0]))
        elif gone.isdecimal() and (label := _LABEL.search(before[-40:])):
            values.append(Value(label[0] + gone, instead and label[0] + instead))
        else:
            values.append(Value(gone, instead))
    # A path or a flag that changed in one part is a value as a whole.
    values += [
        Value(word, "")
        for word in sorted(lost)
        if _IDENTIFIER.search(word) and not any(word in value.old for value in values)
    ]
    return list(dict.fromkeys(values))


def _particulars(text: str) -> Iterator[str]:
    in_code = {word for code in _CODE.findall(text) for word in _WORD.findall(code)}
    previous = ""
    for word in _WORD.findall(text):
        lower = word.lower()
        named = word[0].isupper() or previous in _NAMES_NEXT or _has_no_vowel(lower)
        if (
            word in in_code
            or _IDENTIFIER.search(word)
            or _is_negation(word)
            or lower in _DATES_AND_NUMBERS
            or (named and lower not in _PLAIN and lower not in _NAMES_NEXT)
        ):
            yield word
        previous = lower


def _with_unit(word: str, text: str) -> str:
    found = re.search(rf"\b{word}{_UNIT.pattern}", text) if word.isdecimal() else None
    return found[0] if found else word


def _has_no_vowel(word: str) -> bool:
    return word.isascii() and len(word) > 1 and not set(word) & set("aeiouy")


def _is_negation(word: str) -> bool:
    return word.lower() in _NEGATIONS or word.lower().endswith(("n't", "n’t"))


def _fold(word: str) -> str:
    word = word.casefold().replace("’", "'")
    if word.endswith("n't") or word == "cannot":
        return "not"
    word = word.removesuffix("'s")
    return word.removesuffix("s") if word.isalpha() and len(word) > 3 else word
