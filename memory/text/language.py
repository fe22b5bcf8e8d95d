"""Stop words and stems of particular languages."""

import threading

import Stemmer

_ENGLISH = """
    a about also am an and any are as at be because been being both but by can could did do does
    doing each else for from had has have having he her here him his how i if in into is it its
    just may me might must my no nor not of on onto or our ours shall she should so some such than
    that the their them then there these they this those to too up us very was we were what when
    where whether which while who whom whose why will with would you your
    arent cant couldnt didnt doesnt dont isnt ive im shouldnt wasnt wont
"""
# Only those that are not also words or common abbreviations in English.
_FRENCH_GERMAN_SPANISH = """
    au aux avec ce ces cette dans de des du elle en est et il ils la le les nous ou pas pour quand
    que quel quelle qui quoi sont sur un une vous pourquoi
    das dem der ein eine fur im ist mit sind und von wann wer wie wird zu
    cual cuando donde el las los una
"""
_CHINESE = "的 了 是 吗 呢 在 和 什么 怎么 如何 哪里 哪个 时候 我们"
STOP_WORDS = frozenset(f"{_ENGLISH} {_FRENCH_GERMAN_SPANISH} {_CHINESE}".split())

# Forms that no suffix rule leads back to their word.
_IRREGULAR = """
    begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen draw:drew,drawn drive:drove,driven fall:fell,fallen
    find:found forbid:forbade,forbidden forget:forgot,forgotten freeze:froze,frozen get:got,gotten
    give:gave,given go:goes,went,gone grow:grew,grown hide:hid,hidden hold:held index:indices
    keep:kept know:knew,known lose:lost make:made mean:meant meet:met override:overrode,overridden
    pay:paid person:people rebuild:rebuilt rewrite:rewrote,rewritten run:ran say:said see:seen
    sell:sold send:sent show:shown speak:spoke,spoken spend:spent take:took,taken teach:taught
    tell:told think:thought throw:threw,thrown withdraw:withdrew,withdrawn write:wrote,written
"""
_BASE_FORMS = {
    form: base
    for base, _, forms in (group.partition(":") for group in _IRREGULAR.split())
    for form in forms.split(",")
}


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)
        self.russian = Stemmer.Stemmer("russian", 0)


_stemmers = _Stemmers()


def stem(word: str) -> str:
    """The term for a word that is already in lower case and without accents."""
    if word.isdecimal():
        return word.lstrip("0") or "0"
    if word in STOP_WORDS:
        return word
    stemmer = _stemmers.russian if "а" <= word[0] <= "я" else _stemmers.english
    root: str = stemmer.stemWord(_BASE_FORMS.get(word, word))
    # "Cans" and "willing" must not turn into stop words.
    return word if root in STOP_WORDS else root


def stem_all(words: list[str]) -> list[str]:
    """Quicker and rougher than `stem`, for the hundreds of guesses at a misspelt word."""
    stemmer = _stemmers.russian if "а" <= words[0][0] <= "я" else _stemmers.english
    return list(stemmer.stemWords(words))


def is_abbreviation(capitals: str) -> bool:
    """Whether a stop word in capitals is a name, as IT and US are. Some are merely stressed."""
    return capitals.lower() in STOP_WORDS and capitals not in ("AND", "OR", "NOT", "THE")


def is_stop(term: str) -> bool:
    # Hiragana alone mostly spells particles and endings.
    return term in STOP_WORDS or ("ぁ" <= term[0] <= "ゖ" and "ぁ" <= term[-1] <= "ゖ")
