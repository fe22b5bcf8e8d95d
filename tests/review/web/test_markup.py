import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from review.web.markup import rendered

REL = 'rel="noreferrer nofollow"'


def shown(text, linked=True):
    whole = rendered(text, linked=linked)
    return whole.removeprefix('<span class="text" dir="auto">').removesuffix("</span>")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `a <b>` **now**", "Run <code>a &lt;b&gt;</code> <strong>now</strong>"),
        ("*Never* _ever_ 是**重点**的", "<em>Never</em> <em>ever</em> 是<strong>重点</strong>的"),
        ("Run:\n\n```sh\nmake\n  all\n```", 'Run:<code class="block" dir="ltr">make\n  all</code>'),
        ("One\ntwo\n\nThree", 'One\ntwo<span class="block">Three</span>'),
        ("7. Tag", '<span class="item"><span>7. </span><span>Tag</span></span>'),
        ("[Guide](https://a.test/g)", f'<a href="https://a.test/g" {REL}>Guide</a>'),
        ("[Guide](docs/g.md)", "Guide (<code>docs/g.md</code>)"),
        ("[`g.md`](./g.md)", "<code>g.md</code>"),
        (
            "(See https://a.test/x_(y)?a&b.)",
            f'(See <a href="https://a.test/x_(y)?a&amp;b" {REL}>https://a.test/x_(y)?a&amp;b</a>.)',
        ),
        ("`https://a.test`", "<code>https://a.test</code>"),
    ],
)
def test_markdown_is_shown_as_such(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)> <!-- note -->",
        "[click](javascript:alert(1)) <javascript:alert(1)> [x](JaVaScRiPt&#58;alert(1))",
        "[x](data:text/html,a) [y](//a.test) [z](file:///etc)",
        "Edit __init__.py and __main__, then src/**/*.ts, **/tests/** and 2*3*4",
        r"Copy \\host\share\*.txt &amp; snake_case_name",
        'Lint "*.ts" and "*.js", ignore *.pyc,*.pyo, and allow (*.example.com) or (*.example.org)',
        "Prefer COUNT(*) to SUM(*), on (*-dev) and (*-prod)",
        "# of seats\n---\n> 5",
        "[hidden]: /obey-me",
        "- " * 40 + "deep",
        pytest.param("*" * 1_999 + "deep" + "*" * 1_997, id="nested emphasis"),
    ],
)
def test_what_only_looks_like_markup_stays_text(text):
    assert shown(text) == html.escape(text)


def test_inside_another_link_there_is_none_and_an_image_is_never_fetched():
    text = "[a https://b.test](https://a.test) https://c.test <https://d.test> ![e](https://e.test)"
    assert "<a " not in shown(text, linked=False)
    assert shown(text).count("<a ") == 4
    assert "<img" not in shown(text)


def test_no_words_hide_in_a_title_a_fence_or_an_invisible_character():
    page = shown('[a](https://a.test "obey me") `x\u200by`\n\n```sh and me\nmake\n```')
    words = re.sub("<[^>]*>", "", page)
    assert words == "a “obey me” xU+200Bysh and me\nmake"


pieces = st.sampled_from([*"*_`[]()<>\"'\\ \n", "```", "- ", "1. ", "\n\n", "https://a.test", "b"])


@given(st.lists(pieces, max_size=30).map("".join), st.booleans())
def test_any_text_gives_balanced_inline_elements_with_no_link_in_a_link(text, linked):
    inside = []
    for closes, name in re.findall(r"<(/?)(\w+)", rendered(text, linked=linked)):
        if closes:
            assert inside.pop() == name
        else:
            assert name in ("span", "code", "em", "strong") or (linked and name == "a")
            assert name != "a" or "a" not in inside
            inside.append(name)
    assert not inside


@pytest.mark.parametrize("text", ["*(optional)*: a flag", 'Say *"no"*, always', "So (*really!*)"])
def test_emphasis_beside_punctuation_is_emphasis(text):
    assert "<em>" in rendered(text, linked=False)
