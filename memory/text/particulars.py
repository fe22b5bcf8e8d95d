"""Finds the numbers, versions, dates, names, identifiers and negations in a statement."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from memory.text import vocabulary
from memory.text.sameness import UNSPACED_SCRIPTS

LETTER = rf"[^\W{UNSPACED_SCRIPTS}]"
HAN_NUMERAL = "[零〇一二两三四五六七八九十百千万半]"
NOT = "not"
# It only counts the steps of a list, and changes whenever one is put in above it.
STEP_NUMBER = r"(?m:^[ \t]*\d{1,3}[.)](?= ))"
# In scripts without spaces. The others' negations are whole words.
NEGATION = re.compile(
    "不(?![同断过仅但久少错管论])(?:要|得|能|可以?|再|允许)?|没有?|禁止|严禁|[切请]?勿|无[需须法]"
    "|ない|ません"
)

_UNIT = "|".join(
    re.escape(unit) + (f"(?!{LETTER})" if unit.isascii() else "")
    for unit in sorted(vocabulary.UNITS, key=len, reverse=True)
)
_NUMBER = "|".join([r"[-$€£¥]?\d++(?:[.,:]\d++)*+", *(rf"{word}\b" for word in vocabulary.NUMBERS)])
_TERM = re.compile(
    rf"""
      (?P<step> (?-x:{STEP_NUMBER}))
    | (?P<negation> {NEGATION.pattern})
    | (?P<bound> (?<![-=])[<>]=?(?=\ ?[$\d]) | [≤≥] | \bat\ (?:least|most)\b | 至少 | 最多)
    | (?P<day>
          (?:周|星期|礼拜)[一二三四五六日天末] | [月火水木金土日]曜日? | [每毎][天日周週月年])
    | (?:(?<!{LETTER}) | (?={HAN_NUMERAL})(?<!{HAN_NUMERAL}))
      (?P<number> {_NUMBER} | (?!一点){HAN_NUMERAL}++)[ -]?(?P<unit> {_UNIT})
    | (?<!{LETTER})(?:--?|[@.$€£¥])?{LETTER}+(?:[-./:@'’,]{LETTER}+)*[+\#%]*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CODE = re.compile(r"`[^`\n]+`")
_IDENTIFIER = re.compile(r"[\d_./@+#$]|^-|.[A-Z]")
_CASE_MATTERS = re.compile(r"[a-z]+[A-Z].*|[A-Z]{2}|May")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")
_ORDINARY_ENDING = re.compile(r"\w{4}(?:ing|ed|ly|tions?|ments?|ness|ity)$")
_NEXT_WORD = re.compile(rf" ({LETTER}+)")
_BARE_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_LABEL = re.compile(rf"({LETTER}+(?:\.js)?)(?:[:= ]{{1,3}}| (?:is|are|of|to|version) )$")
_COUNTED = re.compile(rf" ({LETTER}+)|[{UNSPACED_SCRIPTS}]{{1,2}}")
_LOOKS_LIKE_CODE = re.compile(
    r"^--|\w[_/]\w|[^\W\d]\.\w|[a-z][A-Z][a-z]+[A-Z]|^[a-z]+[A-Z]|\w-\w+-\w"
)


class Sort(Enum):
    PLAIN = auto()
    NEGATION = auto()
    # A word such as "only" or "at least": it matters, but is no value to look for elsewhere.
    QUALIFIER = auto()
    VALUE = auto()


class Term(NamedTuple):
    text: str
    # The same for all spellings of one thing, such as "24h" and "24 hours".
    key: str
    sort: Sort
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def terms(text: str) -> Iterator[Term]:
    """Every word and quantity of a text. Those that are not plain are its particulars."""
    in_code = {place for code in _CODE.finditer(text) for place in range(*code.span())}
    previous = ""
    for found in _TERM.finditer(text):
        if found["step"]:
            continue
        word, lower = found[0], found[0].lower().replace("’", "'")
        if found["negation"] or lower in vocabulary.NEGATIONS or lower.endswith("n't"):
            key, sort = NOT, Sort.NEGATION
        elif found["bound"] or lower in vocabulary.RESTRICTIONS:
            key, sort = lower, Sort.QUALIFIER
        elif found["unit"]:
            unit = vocabulary.UNITS.get(found["unit"].casefold(), "")
            key, sort = f"{_key(found['number'])} {unit}", Sort.VALUE
        elif found["day"] or found.start() in in_code or _is_value(found, previous):
            key, sort = _key(word), Sort.VALUE
        else:
            key, sort = _key(word), Sort.PLAIN
        yield Term(word, key, sort, found.start())
        previous = lower


def noun_of(term: Term, text: str) -> tuple[str, str]:
    """What a bare number belongs to, before it or after it: "retry: 2", "4 workers"."""
    if not _BARE_NUMBER.fullmatch(term.text):
        return "", ""
    label = _LABEL.search(text[max(0, term.start - 40) : term.start])
    counted = _COUNTED.match(text, term.end)
    before = label[0] if label and _is_noun(label[1]) else ""
    after = counted[0] if counted and _is_noun(counted[1] or "") else ""
    is_named = before[:1].isupper() or before.rstrip().endswith((":", "="))
    if is_named and after and label and _key(label[1]) in _OPENERS:
        return "", after
    return (before, "") if is_named or not after else ("", after)


def is_code(text: str) -> bool:
    """A flag, a path, a host or an identifier: nobody writes one by chance."""
    return _LOOKS_LIKE_CODE.search(text) is not None


def _is_noun(word: str) -> bool:
    word = word.lower()
    return word not in vocabulary.FUNCTION_WORDS | vocabulary.INTRODUCERS and word != "version"


def _is_value(found: re.Match[str], previous: str) -> bool:
    word, lower = found[0], found[0].lower()
    following = _NEXT_WORD.match(found.string, found.end())
    next_word = following[1].lower() if following else ""
    if word == "May":
        return next_word.isdecimal() or not _opens_sentence(found)
    if re.split("['’]", lower)[0] in vocabulary.FUNCTION_WORDS or lower in vocabulary.INTRODUCERS:
        return False
    if lower == "one":
        return next_word not in ("", "of", "another", "that")
    if lower in vocabulary.NUMBERS or lower in vocabulary.TIMES_AND_AMOUNTS:
        return True
    if _IDENTIFIER.search(word) or lower in vocabulary.TOOLS or _has_no_vowel(lower):
        return True
    if word[0].isupper():
        is_plural = lower.endswith("s") and next_word in ("are", "were", "have", "do")
        is_ordinary = is_plural or _key(word) in _OPENERS or _ORDINARY_ENDING.search(lower)
        return not (is_ordinary and _opens_sentence(found))
    stands_alone = not next_word or next_word in vocabulary.FUNCTION_WORDS
    return previous in vocabulary.INTRODUCERS and stands_alone and not lower.endswith("s")


def _opens_sentence(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 20) : found.start()].rstrip(" *_\"“'(")
    return not before or before[-1] in ".!?:;\n-–—|>#)"


def _has_no_vowel(word: str) -> bool:
    return word.isascii() and len(word) > 1 and not set(word) & set("aeiouy")


def _key(word: str) -> str:
    if _CASE_MATTERS.fullmatch(word):
        return word
    word = unicodedata.normalize("NFKC", word).casefold().replace("’", "'").removesuffix("'s")
    word = vocabulary.NUMBERS.get(word, word).replace("星期", "周").replace("礼拜", "周")
    return _ENDING.sub("", word) if word.isalpha() else _THOUSANDS.sub("", word)


_OPENERS = frozenset(map(_key, vocabulary.OPENERS))
