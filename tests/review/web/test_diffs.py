import html
import re

from hypothesis import given
from hypothesis import strategies as st

from review.web.diffs import diff, verbatim


def characters(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def test_code_is_in_a_fixed_font_on_both_sides_of_a_change():
    assert (
        'Set <code class="raw">`retry: </code><del><code class="raw">2</code></del>'
        '<ins><code class="raw">1</code></ins><code class="raw">`</code> **now**'
    ) in diff("Set `retry: 2` **now**", "Set `retry: 1` **now**")


def test_a_cut_off_row_can_leave_out_what_is_far_from_the_change():
    start = "The same words, over and over. " * 20
    shown = diff(f"{start}Use tabs.", f"{start}Use spaces.")
    near = re.sub('<span class="far">.*?</span></span>', "…", shown)
    assert len(characters(near)) < 150
    assert "Use <del>tabs</del><ins>spaces</ins>." in near


words = st.sampled_from(["`", "```", "<b>", "&amp;", "[a](b)", "\n", " ", "x", "long words " * 9])
texts = st.lists(words, max_size=12).map("".join)


@given(texts, texts)
def test_each_side_shows_every_character(old, new):
    assert characters(diff(old, new, "old")) == old
    assert characters(diff(old, new, "new")) == characters(verbatim(new)) == new
    assert characters(re.sub("(?s)<del.*?</del>", "", diff(old, new))) == new
