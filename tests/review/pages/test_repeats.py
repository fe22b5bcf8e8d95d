import pytest

from memory.limits import LIMITS
from tests.memory.gate.test_repeats import DAY, POSSIBLE, SOON, SURE
from tests.support.acts import add, approve, correct, pending, served
from tests.support.importing import bring
from tests.support.pages import submit, unwrapped

NEW = "/p/orchard/entries/new/"
DRAFT = "/p/orchard/draft/"
FILLED = {"source": "jobs/scheduler.py", "ends_value": "the delay changes"}


@pytest.fixture
def mira(signed_in, lead, member):
    approve(lead, correct(member, add(member, DAY), SOON))
    return signed_in(member)


def test_a_sure_repeat_in_the_form_waits_as_a_revival(mira, member):
    page = submit(mira, NEW, "Add entry", statement=SURE, **FILLED)
    assert "This brings back a statement that was retired" in page.text
    assert served(member) == [SOON]


def test_a_possible_repeat_asks_its_author_and_keeps_what_was_typed(mira, member):
    page = submit(mira, NEW, "Add entry", statement=POSSIBLE, **FILLED)
    assert (page.status_code, served(member)) == (409, [SOON])
    assert DAY in page.text
    assert SOON in page.text

    assert submit(mira, page, "Add entry").status_code == 409
    mistyped = submit(mira, page, "Add entry", unlike="1", source="")
    assert mistyped.status_code == 422
    entry = submit(mira, mistyped, "Add entry", source="mail.py").context["entry"]
    assert (entry.statement, entry.ends_value) == (POSSIBLE, "the delay changes")


def test_a_possible_repeat_in_a_correction_asks_and_then_warns_the_reviewer(mira, member):
    form = "/p/orchard/entries/2/correct/"
    page = submit(mira, form, "Propose", statement=POSSIBLE, reason="it changed")
    assert (page.status_code, pending(member.project)) == (409, [])
    review = submit(mira, page, "Propose", unlike="1")
    assert "May repeat" in review.text
    assert DAY in review.text


def test_a_batch_shows_possible_repeats_and_the_undeclared_dependents_that_it_leaves(mira, lead):
    rules = "- Lint with flake8.\n- CI runs flake8 on every push.\n"
    bring(lead, rules, adopt=True)
    add(lead, "Silence flake8 with noqa.")
    batch = bring(lead, rules.replace("flake8", "ruff") + f"- {POSSIBLE}\n").batch
    page = mira.get(f"/p/orchard/batches/{batch}/")
    assert "may repeat entry 1" in unwrapped(page)
    assert unwrapped(page).count("also says “flake8”") == 2
    assert "with noqa." in page.text


def test_a_draft_is_shown_whole_with_its_repeats_marked(mira):
    text = f"Dear <b>Ada</b>,\r\n\r\n{SURE} {POSSIBLE}\r\nBye"
    page = submit(mira, DRAFT, "Check", text=text)
    passages = page.context["passages"]
    assert "".join(passage.text for passage in passages) == text.replace("\r", "")
    assert [(p.text, p.is_sure) for p in passages if p.findings] == [
        (SURE, True),
        (POSSIBLE, False),
    ]
    assert page.text.count(SOON) == 2
    assert "<b>Ada" not in page.text
    assert "No repeat was found" in submit(mira, page, "Check again", text=SOON).text


def test_a_draft_past_the_limit_is_refused_and_kept(mira):
    page = submit(mira, DRAFT, "Check", text="x" * (LIMITS.draft + 1))
    assert page.status_code == 422
    assert "the limit is 100,000" in page.text
    assert "x" * LIMITS.draft in page.text
