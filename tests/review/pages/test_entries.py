import datetime

import pytest
from django.urls import reverse

from memory import clock
from memory.actions.curate import curate
from memory.actions.record_check import record_check
from memory.models import Entry, Episode, Proposal
from memory.models.content import Ending
from tests.support.acts import add, approve, correct, fresh, pending, served
from tests.support.importing import bring
from tests.support.pages import buttons, submit

NEW = "/p/orchard/entries/new/"
DAY = "The welcome email goes out 24 hours after signup."
FILLED = {"statement": DAY, "source": "jobs/scheduler.py", "ends_value": "the delay changes"}


@pytest.fixture
def mira(signed_in, member):
    return signed_in(member)


def test_the_form_adds_an_entry_with_all_that_it_rests_on(mira, member):
    premise = add(member, "Signups are confirmed by mail")
    page = submit(
        mira, NEW, "Add entry", **FILLED, derived_from=f"#{premise.number}", tags="mail, signup,",
        episode_text="ben: a day later\r\n", more_sources="a.md\r\n\r\nb.md",
    )  # fmt: skip

    entry = page.context["entry"]
    assert [source["locator"] for source in entry.sources] == ["jobs/scheduler.py", "a.md", "b.md"]
    assert (entry.premises, entry.episodes, entry.tags) == ([1], [1], ["mail", "signup"])
    assert Episode.objects.get().text == "ben: a day later\r\n"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"source": "", "episode_text": ""}, "Say what this rests on"),
        ({"ends_value": ""}, "The ending is required"),
        ({"ends_kind": "date", "ends_value": "next week"}, "is not a date"),
        ({"ends_kind": "date", "ends_value": "2001-01-01"}, "has passed"),
        ({"derived_from": "seven"}, "is not an entry"),
        ({"derived_from": "7"}, "There is no entry 7"),
        ({"subject": "a\x00b"}, "U+0000"),
    ],
)
def test_a_refused_form_names_the_cause_keeps_what_was_typed_and_writes_nothing(
    mira, change, cause
):
    page = submit(mira, NEW, "Add entry", **FILLED | {"episode_text": "a transcript"} | change)

    assert page.status_code == 422
    assert cause in page.text
    assert DAY in page.text
    assert not Entry.objects.exists()
    assert not Episode.objects.exists()


def test_six_months_from_the_end_of_august_is_the_end_of_february(mira):
    with clock.stopped_at(datetime.datetime(2031, 8, 31, 12, tzinfo=datetime.UTC)):
        page = submit(mira, NEW, "Add entry", **FILLED, ends_kind="6-months")
    assert page.context["entry"].ends_value == "2032-02-29"


def test_a_duplicate_points_to_the_entry_that_says_it(mira, member):
    add(member, DAY)
    page = submit(mira, NEW, "Add entry", **FILLED)
    assert page.status_code == 409
    assert 'href="/p/orchard/entries/1/">Go to entry 1' in page.text


def test_adding_a_superseded_statement_lands_on_a_flagged_reversal(mira, lead, member):
    approve(lead, correct(member, add(member, DAY), DAY.replace("24", "2")))
    page = submit(mira, NEW, "Add entry", **FILLED)
    assert "Reversal." in page.text
    assert "<del>2</del>" in page.text
    assert served(member) == [DAY.replace("24", "2")]


def test_markup_and_invisible_characters_are_shown_as_text(mira, member):
    entry = add(
        member, "<script>alert(1)</script> pay\u200bnow", context="<b>here</b>", tags=["<i>"]
    )
    proposal = correct(member, entry, "<img src=x> pay\u200bnow")
    for path in ("", "entries/1/", "entries/1/correct/", f"proposals/{proposal.number}/"):
        text = mira.get(f"/p/orchard/{path}").text
        assert ">U+200B</span>" in text
        assert not any(tag in text for tag in ("<script>alert", "<img src=x", "<b>here", "<i>"))


def test_one_click_turns_a_divergence_into_a_filled_in_proposal(mira, member):
    entry = add(member, DAY, subject="delay", tags=["mail"])
    submit(mira, "/p/orchard/entries/1/", "It differs", says=DAY.replace("24", "2"))

    submit(mira, "/p/orchard/entries/1/correct/?check=1", "Propose")

    [proposal] = pending(member.project)
    assert (proposal.statement, proposal.replaces) == (DAY.replace("24", "2"), [entry.number])
    assert (proposal.contradicted, proposal.subject, proposal.tags) == ("“24”", "delay", ["mail"])
    assert proposal.sources[0]["excerpt"] == proposal.answers.says


def test_a_check_that_differs_must_say_how(mira, member):
    add(member, DAY)
    page = submit(mira, "/p/orchard/entries/1/", "It differs")
    assert (page.status_code, "is required" in page.text) == (422, True)


def test_sending_the_correction_form_untouched_changes_nothing(mira, member):
    add(member, f"{DAY}\nAnd a second line.", sources=[], own_decision=True)
    page = submit(mira, "/p/orchard/entries/1/correct/", "Propose", reason="none")
    assert "This changes nothing" in page.text
    assert not Proposal.objects.exists()


def test_an_entry_about_to_expire_is_extended_from_the_queue(mira, lead, member):
    soon = member.project.today() + datetime.timedelta(days=7)
    add(member, DAY, ends=Ending("date", soon.isoformat()))
    add(member, "Not yet", ends=Ending("date", (soon + datetime.timedelta(days=1)).isoformat()))
    queue = mira.get("/queue/").text
    assert ("entries/1/expiry/" in queue, "Not yet" in queue) == (True, False)

    submit(mira, "/p/orchard/entries/1/correct/?extend", "Propose")

    extended = approve(lead, pending(member.project)[0])
    assert (extended.statement, extended.ends_on > soon) == (DAY, True)


def test_declaring_an_ending_expires_only_the_ticked_entries(mira, member):
    one, other = (add(member, text, ends=Ending("work", "OPS-142")) for text in ("Freeze", "Pause"))
    submit(mira, "/p/orchard/entries/1/end/", "Declare ended", reason="shipped", entries=["1"])
    assert (fresh(one).state, fresh(other).state) == ("expired", "current")


def test_selected_entries_are_merged_by_one_proposal(mira, member):
    add(member, "We use pnpm"), add(member, "We style with Tailwind v4")
    page = submit(
        mira, "/p/orchard/entries/merge/?entries=1&entries=2", "Propose",
        statement="We style with Tailwind", reason="shorter",
    )  # fmt: skip
    assert "Merge 2 entries" in page.text
    assert {"pnpm", "v4"} <= set(page.context["assessment"].losses)


def test_hints_offer_similar_entries_and_premises_of_this_project_only(mira, member, outsider):
    add(member, DAY)
    add(outsider, "The welcome email goes out 48 hours after signup at Harbour.")
    similar = mira.post("/p/orchard/entries/similar/", {"statement": DAY.replace("24", "2")}).text
    picked = mira.post("/p/orchard/entries/pick/", {"pick": "welcome"}).text
    assert "Correct this one instead" in similar
    assert 'name="derived_from" value="1"' in " ".join(picked.split())
    assert "Harbour" not in similar + picked


def test_the_record_filters_and_pages_by_newest_with_pins_first(mira, lead, member):
    entries = [add(member, f"Rule number {n}", kind="rule", tags=[f"t{n % 2}"]) for n in range(34)]
    curate(lead, 1, pinned=True)
    record_check(member, 2, "gone")
    correct(member, entries[2], "Another rule")

    def numbers(**query):
        return [e.number for e in mira.get("/p/orchard/", query).context["shown"].entries]

    assert numbers() == [*range(1, 35)]
    assert numbers(order="newest") == [1, *range(34, 4, -1)]
    assert numbers(start=5) == [4, 3, 2]
    assert (numbers(mark="source_gone"), numbers(mark="change_pending")) == ([2], [3])
    assert (numbers(mark="pinned"), numbers(kind="fact")) == ([1], [])
    assert set(numbers(q="rule number", tag="t1")) == set(range(2, 35, 2))


def test_searching_for_a_retired_statement_shows_its_successor(mira, lead, member):
    approve(lead, correct(member, add(member, "Stand-up is at 09:00"), "We meet at ten"))
    page = mira.get("/p/orchard/", {"q": "stand-up"}).text
    assert "We meet at ten" in page
    assert "Stand-up is" not in page


def test_a_bad_query_gets_a_message(mira):
    page = mira.get("/p/orchard/", {"q": "x" * 1001})
    assert (page.status_code, "the limit is 1,000" in page.text) == (422, True)


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_an_adopted_date_is_the_same_day_for_every_reader(mira, lead, zone):
    bring(lead, "statement,date\nWe use tabs,2021-04-12\n", name="rules.csv", adopt=True)
    mira.cookies["zone"] = zone
    assert "12 April 2021" in mira.get("/p/orchard/entries/1/").text


def test_a_date_typed_as_the_trigger_is_a_date(mira):
    endings = {
        "2999-06-30": ("date", "2999-06-30"),
        "on 30 June 2999": ("date", "2999-06-30"),
        "01.06.2999": ("date", "2999-06-01"),
        "ends 2999-06-30": ("date", "2999-06-30"),
        "May leaves": ("trigger", "May leaves"),
        "18.2.10": ("trigger", "18.2.10"),
        "1.2.10": ("trigger", "1.2.10"),
        "45000": ("trigger", "45000"),
        "the audit of 2999-06-30 ends": ("trigger", "the audit of 2999-06-30 ends"),
    }
    form = mira.get(NEW)
    for count, (typed, ending) in enumerate(endings.items()):
        filled = FILLED | {"statement": f"Shelf {count} is full.", "ends_value": typed}
        entry = submit(mira, form, "Add entry", **filled).context["entry"]
        assert (entry.ends_kind, entry.ends_value) == ending
    halves = ["30 June", "before June 30th", "30 Jun 27", "6/30/27", "30.06.27", "2999-06-31"]
    causes = {"03/04/2999": "could be 2999-04-03 or", "June 2999": "has no day"}
    causes["at the end of June 2999"] = "has no day"
    for typed, cause in (causes | dict.fromkeys(halves, "Which day is")).items():
        assert cause in submit(mira, form, "Add entry", **FILLED | {"ends_value": typed}).text


def test_correcting_another_entry_instead_keeps_all_that_was_typed(mira, member):
    add(member, DAY, kind="rule", context="mail/", ends=Ending("work", "OPS-1"))
    add(member, "Signups are confirmed by mail")
    blank = buttons(mira.get(NEW))["Add entry"][0]["values"] | {"carry": ""}

    def carried(**typed):
        page = mira.post("/p/orchard/entries/1/correct/", blank | typed)
        submit(mira, page, "Propose", reason="it changed")
        return Proposal.objects.latest("pk")

    kept = carried(statement="It goes out at once.")
    assert (kept.entry_kind, kept.context, kept.ends_kind) == ("rule", "mail/", "work")
    kept = carried(
        statement="It goes out in an hour.", source="new.py", own_decision="on", subject="delay",
        ends_kind="trigger", ends_value="it changes", tags="mail", derived_from="#2",
        episode_text="ben: an hour", more_sources="b.md",
    )  # fmt: skip
    assert [source["locator"] for source in kept.sources] == ["new.py", "b.md"]
    assert (kept.ends_kind, kept.ends_value, kept.subject) == ("trigger", "it changes", "delay")
    assert (kept.own_decision, kept.tags, kept.premises) == (True, ["mail"], [2])
    assert Episode.objects.get().text == "ben: an hour"


def test_ones_own_decision_is_corrected_without_ticking_the_box_again(signed_in, member, lead):
    add(member, DAY, sources=[], own_decision=True)
    typed = {"statement": "It goes out at once.", "reason": "I changed my mind"}
    for caller, status in [(lead, 422), (member, 200)]:
        page = submit(signed_in(caller), "/p/orchard/entries/1/correct/", "Propose", **typed)
        assert page.status_code == status
    assert Proposal.objects.get().own_decision


def test_the_picker_finds_the_work_that_ends_an_entry_and_says_when_it_guesses(mira, member):
    add(member, "Every release has a changeset.", ends=Ending("work", "NET-77"))
    exact, guessed = (
        mira.post(reverse("pick", args=["orchard"]), {"pick": q}).text
        for q in ("NET-77", "changset")
    )
    assert "Every release" in exact
    assert "Every release" in guessed
    assert ("Approximate" in exact, "Approximate" in guessed) == (False, True)


def test_the_tag_filter_ignores_case(mira, member):
    add(member, DAY, tags=["Ops Team"])
    add(member, "Tea is free.", tags=["Ops"])
    assert [e.statement for e in mira.get("/p/orchard/?tag=ops+team").context["page"]] == [DAY]
