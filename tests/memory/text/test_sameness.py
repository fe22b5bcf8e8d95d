import unicodedata

import pytest

from memory.text.sameness import fingerprint, key_of, normalise, same


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Deploys happen on Friday.", " deploys  happen\non friday"),
        ("Die Straße ist zu!", "die STRASSE ist zu"),
        ("Caf\u00e9 opens", "Cafe\u0301\u00a0opens…"),
        ("在 24 小时后发送。", "在２４小时后发送"),
        ("Use room 4", "Use ro\u200bom 4"),
    ],
)
def test_case_spacing_form_and_closing_punctuation_make_no_difference(one, other):
    assert same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("Use C++", "Use C"), ("Wait 1.5 days", "Wait 15 days"), ("Sum 1 2", "Sum 12"), ("?", "!")],
)
def test_any_other_character_does(one, other):
    assert not same(one, other)


# Existing databases depend on these. If one fails, change the code back, never the vector.
@pytest.mark.parametrize(
    ("text", "plain", "key", "mark"),
    [
        (
            " Deploys \t happen\non FRIDAY?! ",
            "deploys happen on friday",
            "a829ac7bc82ca4d3413e2b4bf41ca146",
            "1:fd87070e922e42a0b283abc1e7bad840",
        ),
        (
            "Die Straße ist zu…",
            "die strasse ist zu",
            "47e8d298dd4accefbd4ebe722e188d31",
            "1:41fec4c348ab1163f5111f11a9253386",
        ),
        (
            "Cafe\u0301\xa0\ufb01ve",
            "café five",
            "ec5c5174105f214ee0f9ba4bcae66a3a",
            "1:e99ecb6f022e6ecb13a53bf5b0fd05cb",
        ),
        (
            "在 ２４ 小时后发送。",
            "在24小时后发送",
            "f6fe8e2e0cf42260ee8b9dbdb9990351",
            "1:545ad8965d5eb2f9748a3e045d5b271e",
        ),
        (
            "ro\u200bo\xadm\ufe0f 4",
            "room 4",
            "66e75e01a2839712e471abc36c83b1f6",
            "1:c1c546aa2f1e45f53cc4c0ffc2c23fb0",
        ),
        ("ΟΔΟΣ;", "οδοσ", "15846f275ca06b00e00de9cf843b733c", "1:9ca691bb20e8661484eca13b3482d6af"),
        (
            "لماذا؟",
            "لماذا",
            "7026a9531fec26daa8ade477394e8cb5",
            "1:dc1393104d196ff8409de3a035a7da94",
        ),
        (
            "(Use C++), 1.5",
            "(use c++), 1.5",
            "736b92585924915f8e1d17960e509946",
            "1:9f8f1567b8c5f524354fd35439106414",
        ),
        ("?!", "?!", "545f940d19fadff4ad456f917a684de2", "1:d9dcf84a2db8a7ef9dd0821922b94db4"),
    ],
)
def test_version_1_is_frozen(text, plain, key, mark):
    assert (normalise(text), key_of(text), fingerprint(b"key", text)) == (plain, key, mark)


def test_no_text_has_no_key():
    assert key_of("") == ""


def test_every_character_is_treated_as_unicode_14_has_it():
    """The digest is what release 0.1.0 gave on Python 3.11."""
    text = "".join(f"A{chr(code)}\u0323" for code in range(0x20000) if not 0xD800 <= code < 0xE000)
    assert key_of(text) == "e99be58e5cb80ff2f199ef1ffa826cd4"


def test_a_newer_pythons_tables_change_nothing(monkeypatch):
    normalize = unicodedata.normalize

    def as_unicode_15(form, text):
        return normalize(form, text.replace("\U0001e030", "\u0430"))

    monkeypatch.setattr(unicodedata, "normalize", as_unicode_15)
    assert normalise.__wrapped__("É \U0001e030") == "é \U0001e030"
