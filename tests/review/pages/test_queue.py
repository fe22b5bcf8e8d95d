import re

from memory.actions.propose import propose
from memory.actions.record_check import record_check
from memory.models import Check, Entry
from review.pages import queue
from review.web.tags import stale
from tests.support.acts import add, correct, draft
from tests.support.pages import submit, unwrapped

ROOT = "/p/orchard/proposals/"


def proposed(caller, statement):
    return propose(caller, "add", draft(statement)).proposal


def test_next_keeps_the_filter_and_skips_what_others_must_decide(signed_in, lead, member):
    lena = signed_in(lead)
    for author, fruit in [(member, "Plums"), (lead, "Pears"), (member, "Figs"), (member, "Nuts")]:
        proposed(author, f"{fruit} keep for {len(fruit)} weeks in {fruit.lower()} crates.")
    correct(member, add(member, "Use room 4"), "Use room 5")
    (_, first), *_ = lena.get("/queue/?kind=additions").context["rows"]

    assert lena.get(f"{ROOT}1/next/").url == f"{ROOT}3/?kind=additions"
    lena.get("/queue/?kind=changes")  # In another tab.
    assert lena.get(f"{ROOT}3/back/?kind=additions").url == first

    lena.get("/queue/?kind=additions")
    page, visited = first, []
    for _ in range(3):
        page = submit(lena, page, "Accept")
        visited.append(page.wsgi_request.get_full_path())
    assert visited == [f"{to}?kind=additions" for to in (f"{ROOT}3/", f"{ROOT}4/", "/queue/")]
    assert "Show the 2 other items" in unwrapped(lena.get("/queue/?kind=conflicts"))


def test_after_a_refusal_the_same_entry_comes_first_if_it_has_a_rival(signed_in, lead, member):
    entry = add(member, "Use room 4")
    record_check(member, entry.number, "gone")
    for room in (5, 6):
        correct(member, entry, f"Use room {room}")
    proposed(member, "Plums are washed.")
    page = submit(signed_in(lead), f"{ROOT}1/", "Refuse", note="No")
    assert page.wsgi_request.path == f"{ROOT}2/"


def test_the_queue_pages_both_ways_and_past_its_end(signed_in, lead, member, monkeypatch):
    monkeypatch.setattr(queue, "PAGE", 2)
    lena = signed_in(lead)
    for number in range(5):
        proposed(lead if number == 0 else member, f"Crate {number} is sealed.")

    middle = lena.get("/queue/?kind=additions&start=2").context
    assert [item.number for item, _ in middle["rows"]] == [4, 5]
    assert middle["previous_page"].endswith("additions&start=0")
    last = lena.get("/queue/?kind=additions&start=50", follow=True)
    assert last.redirect_chain == [(f"/queue/{middle['next_page']}", 302)]
    assert [item.number for item, _ in last.context["other_rows"]] == [1]


def test_a_row_of_a_scan_reaches_the_stale_name_in_a_long_statement():
    entry = Entry(statement="Before you commit, " + "read the notes and " * 30 + "run make lint.")
    row = stale(entry, [Check(name="make lint"), Check()])
    assert re.sub('<span class="far">.*?</span></span>', "…", row).count("notes") < 7
    assert "run <del>make lint</del>." in row
