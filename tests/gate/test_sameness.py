import pytest

from memory.gate.sameness import fingerprint, same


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


def test_a_fingerprint_stays_what_existing_ledgers_hold():
    assert fingerprint(b"key", "Deploys  happen on Friday.") == "1:fd87070e922e42a0b283abc1e7bad840"
