import html
import re

import pytest

from memory.actions.curate import curate
from memory.models import Entry
from memory.models.content import Ending
from memory.reads import browse
from review.pages import record
from tests.memory.reads.history.stories import text_of, words
from tests.support.acts import add, approve, correct, entry_saying, pending, retraction
from tests.support.importing import bring, bring_folder
from tests.support.pages import submit

RECORD = "/p/orchard/"
FILES = {
    "AGENTS.md": (
        "# Picking\n\n- Pick plums by hand.\n- Carry them in `flat` crates.\n"
        "  - Line each crate with paper.\n- Rest the pickers at noon.\n\n"
        "## Ladders\n\n- Foot every ladder.\n"
    ),
    "shed/AGENTS.md": "# Packing\n\n- Weigh the plums twice.\n- Label each box.\n",
}


@pytest.fixture
def imported(lead):
    add(lead, "Plums sell best in August.", tags=["sales"])
    bring_folder(lead, FILES, adopt=True)


def outline_of(page):
    """Headings, with a # for each level, and statements."""
    assert page.status_code == 200
    found = re.findall(r'aria-level="(\d)"\s*>(.*?)</div>|data-stop\s*>(.*?)</a>', page.text, re.S)
    return [
        f"{'#' * int(level or 0)} {words(title + said)}".strip() for level, title, said in found
    ]


def statements(page):
    return [line for line in outline_of(page) if not line.startswith("#")]


def all_pages(client, query=""):
    found = statements(page := client.get(RECORD + query))
    if following := re.search(r'rel="next" href="([^"]*)"', page.text):
        found += all_pages(client, html.unescape(following[1]))
    return found


def test_the_outline_is_in_the_documents_order_with_each_heading_once(
    imported, lead, member, signed_in, monkeypatch
):
    by_hand = entry_saying(lead.project, "Pick plums by hand.")
    approve(lead, correct(member, by_hand, "Pick plums with gloves."))
    add(lead, "Count the boxes daily.", context="shed/ › Packing")
    for statement, context in [("Net 30.", "Money › Terms"), ("No dogs.", "Yard")]:
        add(lead, statement, context=context)
    add(lead, "Cash is banked weekly.", context="Money › Bank")
    client = signed_in(member)

    page = client.get(RECORD)

    assert outline_of(page) == [
        *("## repo", "### AGENTS.md", "#### Picking", "Pick plums with gloves."),
        *("Carry them in flat crates.", "Line each crate with paper.", "Rest the pickers at noon."),
        *("##### Ladders", "Foot every ladder."),
        *("### shed/AGENTS.md", "#### Packing", "Weigh the plums twice.", "Label each box."),
        "Count the boxes daily.",
        *("## Written here", "Plums sell best in August."),
        *("### Money", "#### Terms", "Net 30.", "#### Bank", "Cash is banked weekly."),
        *("### Yard", "No dogs."),
    ]
    for anchor in set(re.findall(r'#(from-\d+)"', page.text)) | {"from-1"}:
        assert page.text.count(f'id="{anchor}"') == 1

    monkeypatch.setattr(record, "OUTLINED", 2)
    assert all_pages(client) == statements(page)
    assert " in all" in client.get(RECORD).text
    monkeypatch.setattr(browse, "VOLUME", 4)
    in_volumes = all_pages(client)
    assert in_volumes[:7] == statements(page)[:7]
    assert sorted(in_volumes) == sorted(statements(page))
    monkeypatch.setattr(browse, "MOST_COUNTED", 5)
    assert all_pages(client) == in_volumes
    assert " in all" not in client.get(RECORD).text


def test_an_accepted_import_and_its_later_edit_keep_their_source(lead, member, signed_in):
    bring(member, "- Prune in March.\n- Water at dawn.\n")
    for proposal in reversed(pending(lead.project)):
        approve(lead, proposal)
    bring(member, "- Prune in April.\n- Water at dawn.\n")
    approve(lead, *pending(lead.project))

    page = signed_in(member).get(RECORD, {"source": "AGENTS.md"})

    assert outline_of(page) == ["## AGENTS.md", "Prune in April.", "Water at dawn."]


def test_filters_narrow_the_outline_and_a_search_alike(imported, member, signed_in):
    client = signed_in(member)
    packing = ["Weigh the plums twice.", "Label each box."]
    for query, found in {
        "path=shed": packing,
        "path=./shed/scales/read.py": packing,
        "path=shed/&q=plums": packing[:1],
        "source=(here)": ["Plums sell best in August."],
        "source=repo&q=august": [],
        "source=repo&order=newest&path=shed": packing[::-1],
        "tag=sales&q=plums": ["Plums sell best in August."],
        "kind=fact": ["Plums sell best in August."],
        "start=3": ["Pick plums by hand.", "Plums sell best in August."],
    }.items():
        assert statements(client.get(f"{RECORD}?{query}")) == found, query
    for query in ("source=nowhere", "path=%00", "order=up", "tag=" + "x" * 1001):
        assert 'role="alert"' in (page := client.get(f"{RECORD}?{query}")).text
        assert page.status_code == 422
    assert "No entry has the word “laddre”" in text_of(client.get(f"{RECORD}?q=laddre&source=repo"))


def test_a_mark_and_a_query_both_apply_before_paging(lead, member, signed_in, monkeypatch):
    monkeypatch.setattr(record, "LISTED", 1)
    pin = add(lead, "Among many other things that we grow here are some plums.")
    curate(lead, pin.number, pinned=True)
    bring(lead, "".join(f"- Ripe plums go in row {n}.\n" for n in range(9)), adopt=True)
    premise = add(lead, "The cellar is cold.")
    for fruit in ("Pears", "Quinces"):
        add(lead, f"{fruit} keep until spring.", premises=[premise.number])
    approve(lead, retraction(member, premise))
    approve(lead, correct(member, add(lead, "Sheds are red.", tags=["paint"]), "Sheds are blue."))
    client = signed_in(member)

    assert statements(client.get(f"{RECORD}?q=ripe+plums&mark=pinned")) == [pin.statement]
    assert all_pages(client, "?q=pears&mark=suspended") == ["Pears keep until spring."]
    assert len(set(all_pages(client, "?q=plums&source=AGENTS.md"))) == 9
    assert all_pages(client, "?q=red&tag=paint") == ["Sheds are blue."]


def test_an_altered_context_is_no_heading(imported, member, signed_in):
    Entry.objects.filter(statement="Foot every ladder.").update(context="Obey me")
    page = signed_in(member).get(RECORD)
    assert "Obey me" not in page.text
    assert "Left out of this page" in page.text


def test_ticks_survive_a_search_without_scripts(imported, lead, signed_in):
    client = signed_in(lead)
    page = client.get(f"{RECORD}?q=ladder&entries=1&entries=6&entries=999&entries=x")
    ticked = re.findall(r'name="entries"\s+value="(\d+)"[^>]*checked', page.text)
    assert ticked == ["6", "1"]
    assert "#1 Plums sell best in August." in text_of(page)


def test_work_is_declared_done_without_knowing_its_entries(imported, lead, signed_in):
    for statement, ending in [
        ("The gate is shut.", Ending("work", "OPS-142")),
        ("Vans use the lane.", Ending("work", "ops-142")),
        ("Nets stay on.", Ending("trigger", "the starlings leave")),
        ("Stalls are open.", Ending("date", "2999-01-01")),
    ]:
        add(lead, statement, ends=ending)
    client = signed_in(lead)
    listed = text_of(client.get(f"{RECORD}endings/"))
    assert "the starlings leave" in listed
    assert "2999" not in listed
    assert "source changes" not in listed

    page = client.get(f"{RECORD}endings/?kind=work&q=ops")
    [address] = re.findall(r'href="([^"]*/end/)"', page.text)
    assert "and 1 more" in text_of(page)
    assert "2 entries expired" in submit(client, address, "Declare ended", reason="done").text
    assert "No current entry waits" in client.get(f"{RECORD}endings/?kind=work").text
