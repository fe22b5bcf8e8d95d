import pytest

from memory import search
from memory.search import Shelf
from tests.memory.search.shelving import HARBOUR, ORCHARD, numbers, shelve

pytestmark = pytest.mark.django_db

SPELLINGS = [
    "jobs/scheduler.py",
    "./jobs/scheduler.py",
    "jobs\\scheduler.py",
    ".\\Jobs\\scheduler.py",
    "jobs/scheduler.py:12",
    "jobs/scheduler.py:12:4",
    "jobs/scheduler.py:12-20",
    "jobs/scheduler.py#L12-L20",
    "jobs/scheduler.py::send",
    "jobs//old/../scheduler.py",
    "/home/mira/app/jobs/scheduler.py",
    "C:\\code\\app\\jobs\\scheduler.py:3",
    "file:///home/mira/app/jobs/scheduler.py",
]


def about(*locators, limit=50):
    return numbers(search.by_source(ORCHARD, locators, limit=limit))


def citing(locator):
    return {"statement": "It waits two hours.", "locators": [locator]}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_path_matches_however_either_side_spells_it(spelling):
    shelve(citing("jobs/scheduler.py"), citing(spelling), f"See `{spelling}`.")
    shelve(citing("old/scheduler.py"), citing("myjobs/scheduler.py"), "The scheduler", start=4)
    assert sorted(about(spelling)) == sorted(about("jobs/scheduler.py")) == [1, 2, 3]


@pytest.mark.parametrize(
    ("cited", "asked", "other"),
    [
        ("https://wiki.test/Deploys/", "http://wiki.test/Deploys#when", "https://wiki.test"),
        ("https://wiki.test/?page=1", "https://wiki.test/?page=1", "https://wiki.test/?page=2"),
        ("OPS-142", "ops-142", "OPS-14"),
        ("acme/app#12", "acme/app#12", "acme/app#13"),
        ("#12", "#12", "#13"),
        ("Makefile", "./Makefile:3", "Dockerfile"),
        (".github/ci.yml", "./.github/ci.yml", "github/ci.yml"),
    ],
)
def test_other_locators_are_found_where_cited_and_where_named(cited, asked, other):
    shelve(citing(cited), f"Decided in ({cited}), last May.", f"See [this]({cited}).")
    assert about(asked) == [1, 3, 2]
    assert about(other) == []


@pytest.mark.parametrize(
    ("scope", "inside", "outside"),
    [
        ("packages/wrangler/", "packages/wrangler/src/a.ts", "packages/wrangler2/a.ts"),
        ("packages/wrangler/", "/srv/sdk/packages/wrangler/a.ts", "old/packages/wrangler/a.ts"),
        ("**/*.ts", "a.ts", "a.tsx"),
        ("*.ts", "src/deep/a.ts", "src/a.py"),
        ("**/*.ts, src/{a,b}/*.py", "src/b/x.py", "src/b/deep/x.py"),
        ("src/**/test_*.{py,pyi}", "/home/mira/src/test_a.pyi", "src/a.py"),
        ("app/[id]/**", "app/[id]/page.tsx", "app/page.tsx"),
        ("docs/a.md, docs/b.md", "docs/b.md", "docs/c.md"),
    ],
)
def test_a_context_covers_the_files_in_its_folder_or_globs(scope, inside, outside):
    shelve({"statement": "Use tabs.", "context": f"{scope} › Style"})
    assert (about(inside), about(outside)) == ([1], [])


def test_a_heading_covers_nothing():
    shelve({"statement": "Use tabs.", "context": "Testing › Style"})
    assert about("testing/a.py") == []


def test_citing_comes_before_naming_and_naming_before_covering():
    shelve(
        citing("src/billing/retry.py"),
        "Retries are in src/billing/retry.py.",
        "Keep retry.py short.",
        {"statement": "Use cents.", "context": "src/billing/"},
        {"statement": "Use tabs.", "context": "src/"},
        {"statement": "Use types.", "context": "**/*.py"},
    )
    assert about("src/billing/retry.py") == [1, 2, 3, 4, 5, 6]
    page = search.by_source(ORCHARD, ["src/billing/retry.py"], limit=2)
    assert (numbers(page), page.total) == ([1, 2], 6)


def test_other_projects_and_pending_proposals_stay_out():
    rule = {"statement": "Use tabs.", "context": "*.py", "locators": ["a.py"]}
    shelve("Nothing to do with it")
    shelve(rule, project=HARBOUR)
    shelve(rule, shelf=Shelf.PENDING)
    assert about("a.py", "", "\x00") == []
