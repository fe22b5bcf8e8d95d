"""Every page of a project passes axe and fits the screen."""

import pytest

from memory.models.content import Source
from tests.support.acts import add, correct
from tests.support.looks import fits, violations
from tests.support.tour import PAGES, furnish

PHONE, DESK = {"width": 375, "height": 700}, {"width": 1440, "height": 900}


def test_every_page_is_accessible_and_fits(served, browse, lead, member, assistant):
    receipt = furnish(lead, member, assistant)
    page = browse(served, "lena")
    faults = []
    for path in ["/queue/", "/proposals/", *(f"/p/orchard/{path}" for path in PAGES)]:
        assert page.goto(path.format(receipt=receipt)).ok
        for viewport, scheme in [(PHONE, "dark"), (DESK, "light")]:
            page.set_viewport_size(viewport)
            page.emulate_media(color_scheme=scheme)
            faults += [(path, scheme, violation) for violation in violations(page)]
            if not fits(page):
                faults.append((path, viewport, "wider than the screen"))
    assert faults == []


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("Set `retry: 2` in vitest.shared.ts", "Set `retry: 1` in vitest.shared.ts", "2", "1"),
        ("每月五日寄出发票", "每月十日寄出发票", "五", "十"),
        (
            "يُرسل البريد بعد يومين من التسجيل",
            "يُرسل البريد بعد ساعتين من التسجيل",
            "يومين",
            "ساعتين",
        ),
        ("x" * 3990 + " is old", "x" * 3990 + " is new", "old", "new"),
    ],
    ids=["code", "Chinese", "Arabic", "long"],
)
def test_the_diff_marks_just_what_changed(served, browse, member, old, new, removed, added):
    correct(member, add(member, old, sources=[Source("a/" * 200)]), new)
    page = browse(served, "lena", viewport=PHONE)
    page.goto("/p/orchard/proposals/1/")
    assert page.locator("del").all_inner_texts() == [removed]
    assert page.locator("ins").all_inner_texts() == [added]
    assert fits(page)
