import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.models import Entry
from review.pages.audit.timeline import draw
from tests.memory.reads.history.stories import change, text_of
from tests.support.acts import add, approve, retraction
from tests.support.importing import bring


def lineage(client, number, query=""):
    return client.get(f"/p/orchard/entries/{number}/lineage/{query}")


def steps_in(response):
    return [int(number) for number in re.findall(r'id="step-(\d+)"', response.text)]


def test_a_reversal_is_drawn_back_in_the_lane_of_its_words(lead, member):
    blue = change(lead, member, add(member, "Blue"), "Green", "Blue")
    approve(lead, retraction(member, blue))
    timeline = draw(list(Entry.objects.order_by("pk")))
    first, second, third = timeline.bars
    assert first.y == third.y != second.y
    assert [(join.y1, join.y2, join.is_reversal) for join in timeline.joins] == [
        (first.y, second.y, False),
        (second.y, third.y, True),
    ]
    assert [bool(bar.stop) for bar in timeline.bars] == [False, False, True]


def test_the_same_words_in_force_together_get_a_lane_each(lead, member):
    both = [add(member, "Run make", context=where) for where in ("Server", "Docs")]
    change(lead, member, both, "Run just")
    assert len({bar.y for bar in draw(list(Entry.objects.order_by("pk"))).bars}) == 3


def test_a_merge_has_a_diff_from_each_entry(lead, member, signed_in):
    change(lead, member, [add(member, "Stock tea"), add(member, "Stock ink")], "Stock all")
    response = lineage(signed_in(member), 1)
    assert "merge of 2" in text_of(response)
    assert "Stock <del>tea</del><ins>all</ins>" in response.text
    assert "Stock <del>ink</del><ins>all</ins>" in response.text


def test_an_adopted_split_says_that_its_dates_are_claimed(lead, signed_in):
    rows = "1,One team,2020-01-01,\n2,A web team,2021-01-01,1\n3,An app team,2019-01-01,1\n"
    bring(lead, f"id,statement,date,replaces\n{rows}", "log.csv", adopt=True)
    client = signed_in(lead)
    text = text_of(lineage(client, 2))
    assert text.count("split from entry 1") == 2
    assert "imported by lena, dated as its source claims" in text
    assert "according to the source that lena imported" in text_of(
        client.get("/p/orchard/history/")
    )


def test_a_chain_of_a_thousand_opens_at_the_entry_in_a_few_queries(lead, signed_in):
    rows = "".join(f"{n},Limit is {n},2020-01-01,{n - 1 or ''}\n" for n in range(1, 1001))
    bring(lead, f"id,statement,date,replaces\n{rows}", "log.csv", adopt=True)
    client = signed_in(lead)
    with CaptureQueriesContext(connection) as queries:
        response = lineage(client, 510)
    assert len(queries) < 30
    assert steps_in(response) == list(range(501, 511))
    assert "Changed 999 times" in text_of(response)
    assert steps_in(lineage(client, 510, "?offset=0"))[0] == 1
    assert steps_in(lineage(client, 510, "?offset=99999")) == [1000]
    report = text_of(client.get("/p/orchard/history/reversals/"))
    assert "After 995 earlier steps" in report
    # Whoever adopts a source has not made its decisions.
    assert "Decided by" not in report
