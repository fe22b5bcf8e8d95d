import json
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.text.repeats import Retired, Verdict
from memory.text.sentences import Sentence, sentences, spans

NO, POSSIBLE, SURE = Verdict

DELAY = ("The welcome email goes out after 24 hours.", "The welcome email goes out after 2 hours.")
PATH = ("Invoices are rendered in src/billing/pdf.py.", "Invoices are rendered in src/pay/pdf.py.")
RULE = ("Contractors may deploy to production.", "Contractors may not deploy to production.")
ORDER = ("Prefer composition to inheritance.", "Prefer inheritance to composition.")
GONE = ("Nightly builds are uploaded to the public mirror.",)
CHINESE = ("发票在5天内寄出。", "发票在3天内寄出。")
LONG = (
    "Releases are cut on Tuesdays. The changelog is written by the release manager.",
    "Releases are cut on Thursdays. The changelog is written by the release manager.",
)


@pytest.mark.parametrize(
    ("change", "said", "verdict"),
    [
        (DELAY, "After 24h, the welcome email goes out.", SURE),
        (DELAY, "Hi Ada, as usual your welcome email goes out after 24 hours.", SURE),
        (DELAY, "New users wait 24 hours for their first email.", POSSIBLE),
        (DELAY, "After 2 hours the welcome email goes out.", NO),
        (DELAY, "The welcome email goes out after 48 hours.", NO),
        (DELAY, "The welcome email goes out.", NO),
        (DELAY, "The invoice goes out after 24 hours.", NO),
        (DELAY, "The welcome email no longer goes out after 24 hours.", NO),
        (DELAY, "The welcome email used to go out after 24 hours.", NO),
        (DELAY, "We keep backups for 24 hours.", NO),
        (PATH, "Rendered invoices: `src/billing/pdf.py`", SURE),
        (PATH, "To change the logo, edit src/billing/pdf.py.", POSSIBLE),
        (PATH, "Use src/pay/pdf.py instead of src/billing/pdf.py.", NO),
        (RULE, "Production can be deployed to by contractors.", SURE),
        (RULE, "Deploying to production is forbidden for contractors.", NO),
        (RULE, "Contractors can’t deploy to production.", NO),
        (RULE, "Leads may deploy to production.", NO),
        (ORDER, "Always prefer composition over inheritance.", SURE),
        (ORDER, "Always prefer inheritance over composition.", NO),
        (GONE, "We upload nightly builds to the public mirror.", SURE),
        (GONE, "Nightly builds are not uploaded to the public mirror.", NO),
        (GONE, "Nightly builds take an hour.", NO),
        (("Prefer pnpm over yarn.",), "Prefer yarn over pnpm.", POSSIBLE),
        (CHINESE, "发票5天内寄出", SURE),
        (CHINESE, "发票3天内寄出", NO),
        (LONG, "We cut releases on Tuesday.", SURE),
        (LONG, "The release manager writes the changelog.", NO),
    ],
)
def test_a_sentence_is_set_against_the_retired_statement_and_its_successor(change, said, verdict):
    assert Retired(change[0], change[1:]).repeated_by(Sentence(said)) is verdict


def test_what_a_merge_keeps_is_not_retired():
    merged = Retired("Packages are installed with pnpm.", ["Use Node 20 and install with pnpm."])
    assert merged.repeated_by(Sentence("Install with pnpm.")) is NO


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        (
            "Ask Dr. Rossi, e.g. by mail. Use v1.2! Why?",
            ["Ask Dr. Rossi, e.g. by mail.", "Use v1.2!", "Why?"],
        ),
        ("It goes out after\r\n24 hours.\r\n\r\nBye", ["It goes out after\r\n24 hours.", "Bye"]),
        ("# Rules\nBe kind\n- one\n2. two\n> three", ["Rules", "Be kind", "one", "two", "three"]),
        ("先付款。再发货。", ["先付款。", "再发货。"]),
        (" \n\n ", []),
    ],
)
def test_a_text_is_cut_into_sentences(text, cut):
    assert [text[start:end] for start, end in spans(text)] == cut


texts = (
    st.lists(
        st.sampled_from([*"`-./,:()\n 1五不İ", " not ", "24", " hours", "Mira", "the ", "was "])
    ).map("".join)
    | st.text()
)


@given(texts, texts)
def test_a_successor_never_repeats_what_it_replaced(old, new):
    retired = Retired(old, [new])
    assert not any(retired.repeated_by(Sentence(new[start:end])) for start, end in spans(new))


@given(texts, texts, texts)
def test_only_shared_words_make_a_repeat(old, new, said):
    if Retired(old, [new]).repeated_by(Sentence(said)):
        assert Sentence(said).words & Sentence(old).words


def test_real_corrections_are_caught_with_few_false_alarms(shared_data):
    verdicts = {"repeats": [], "fine": []}
    for case in json.loads((shared_data / "corrections/claims.json").read_bytes()):
        retired = Retired(case["retired"], [case["successor"] or ""])
        for group, found in verdicts.items():
            found += [max(map(retired.repeated_by, sentences(text))) for text in case[group]]
    repeats, fine = verdicts.values()
    assert mean(verdict is SURE for verdict in repeats) >= 0.35
    assert mean(verdict is SURE for verdict in fine) <= 0.01
    assert mean(map(bool, repeats)) >= 0.8
    assert mean(map(bool, fine)) <= 0.15
