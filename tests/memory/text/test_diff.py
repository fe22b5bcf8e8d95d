import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.text.diff import compare, contradicted, is_rewrite, word_diff

HAN = [chr(0x4E00 + n) for n in range(4_000)]


def marked(old, new, by=compare):
    return "".join(f"[{p.old}|{p.new}]" if p.changed else p.old for p in by(old, new))


def spelled(pieces):
    return "".join(piece.old for piece in pieces), "".join(piece.new for piece in pieces)


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (
            "It goes out 24 hours later.",
            "It goes out 2 hours later.",
            "It goes out [24|2] hours later.",
        ),
        ("Stand-up is at 09:00.", "Stand-up is at 09:30.", "Stand-up is at [09:00|09:30]."),
        ("Use v3.11.2 now", "Use v3.12.0 now", "Use [v3.11.2|v3.12.0] now"),
        ("Ask Mira Chen first", "Ask Ben Okri first", "Ask [Mira Chen|Ben Okri] first"),
        ("Use postgres", "Use Postgres", "Use [postgres|Postgres]"),
        ("Push to main", "Push straight to main", "Push [|straight ]to main"),
        ("`retry: 2` in ci.yml", "`retry: 1` in ci.yml", "`retry: [2|1]` in ci.yml"),
        ("src/billing/retry.py", "src/pay/retry.py", "src/[billing|pay]/retry.py"),
        ("if a:\n  go()", "if a:\n    go()", "if a:\n  [|  ]go()"),
        ("每月五日寄出发票", "每月十日寄出发票", "每月[五|十]日寄出发票"),
        ("使用pnpm安装", "使用yarn安装", "使用[pnpm|yarn]安装"),
        ("الاجتماع يوم الثلاثاء", "الاجتماع يوم الأربعاء", "الاجتماع يوم [الثلاثاء|الأربعاء]"),
        ("כָּתַב היום", "כָּתֵב היום", "[כָּתַב|כָּתֵב] היום"),
        ("می\u200cروم", "می\u200cآیم", "[می\u200cروم|می\u200cآیم]"),
        ("बैठक सोमवार को", "बैठक मंगलवार को", "बैठक [सोमवार|मंगलवार] को"),
        ("Ship to 🇩🇪 👍🏻", "Ship to 🇩🇰 👍🏿", "Ship to [🇩🇪 👍🏻|🇩🇰 👍🏿]"),
    ],
)
def test_a_change_is_shown_in_whole_words(old, new, shown):
    assert marked(old, new) == marked(old, new, word_diff) == shown


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Only `--config`, `--mode`", "Only `--mode`", "Only [`--config`, |]`--mode`"),
        ("In lib/old/a.py now", "In src/main/b.ts now", "In [lib/old/a.py|src/main/b.ts] now"),
        ("Use `test-pool` here", "Use `test-plugin` here", "Use `test-[pool|plugin]` here"),
        (
            "We rebuild the images",
            "We refresh the mirror",
            "We [rebuild the images|refresh the mirror]",
        ),
        ("Open 9 to 17", "Open 8 to 16", "Open [9|8] to [17|16]"),
    ],
)
def test_for_reading_texts_are_not_aligned_on_punctuation_or_a_stray_word(old, new, shown):
    assert marked(old, new, word_diff) == shown


def test_a_rewrite_keeps_little_of_the_old_text_and_an_addition_all_of_it():
    old = "No separate shim: the built `dist/cli.js` is the program."
    assert is_rewrite(word_diff(old, "`bin/c3.js` checks the version of Node before it starts."))
    assert not is_rewrite(word_diff(old, old + " It checks the version of Node first." * 9))
    assert not is_rewrite(word_diff(old, old))


def test_an_inserted_sentence_is_one_change_though_it_shares_words_with_its_neighbours():
    old = "First run the tests. Then tag the release on Monday"
    new = "Now run the linter. Also run the tests. Then tag the release on Friday"
    assert marked(old, new) == (
        "[First|Now run the linter. Also] run the tests. Then tag the release on [Monday|Friday]"
    )


def test_two_small_changes_in_the_longest_statement_are_two_small_changes():
    old = "the same few words over and over, " * 117
    new = f"{old[:340]}one {old[340:3400]}two {old[3400:]}"
    assert [piece for piece in compare(old, new) if piece.changed] == [("", "one "), ("", "two ")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("中" * 4_000, "中文" * 2_000),
        ("a " * 2_000, "a b " * 1_000),
        ("".join(HAN), "".join(reversed(HAN))),
        ("".join(HAN), ",".join(HAN[::2])),
        ("1." * 2_000, "1" * 4_000),
    ],
    ids=["one character", "one word", "reversed", "alternating", "digits"],
)
def test_the_most_repetitive_statements_are_compared_like_any_other(old, new):
    assert spelled(compare(old, new)) == spelled(word_diff(old, new)) == (old, new)


texts = st.text("ab1 `/.\n中文\u0301\u200d") | st.text()


@given(texts, texts, st.sampled_from([compare, word_diff]))
def test_the_pieces_spell_both_texts_and_alternate(old, new, by):
    pieces = by(old, new)
    assert spelled(pieces) == (old, new)
    changed = [piece.changed for piece in pieces]
    assert changed[1:] == [not each for each in changed[:-1]]


@pytest.mark.parametrize(
    ("new", "said"),
    [
        ("Deploy on Monday at 10", "“Friday”, “9”"),
        ("Deploy on Friday at 9 sharp", "it was incomplete"),
        ("Deploy on Friday at 9", "its details, not its words"),
    ],
)
def test_what_is_contradicted_is_filled_in_from_the_diff(new, said):
    assert contradicted("Deploy on Friday at 9", new) == said


def test_a_long_rewrite_is_not_quoted_back():
    assert contradicted("old words " * 50, "new") == "most of the statement"
