import pytest

from memory.checkout import Repository
from memory.errors import Invalid, NotFound
from tests.support.repositories import Checkout

POEM = "".join(f"line {number}\n" for number in range(40))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "orchard")


def test_commits_trees_and_files_are_read_from_any_folder(checkout):
    first = checkout.commit({"a/é *.txt": "one\ntwo\n"}, "Begin\n\nWith a body.")
    second = checkout.commit({"a/é *.txt": "one\n2\n", "b": ""}, author="Grace Hopper")
    with Repository(checkout.folder / "a") as repository:
        new, old = repository.log("HEAD")
        assert (new.author, new.parents) == ("Grace Hopper", (first,))
        assert (old.subject, old.message) == ("Begin", "Begin\n\nWith a body.")
        assert repository.log("HEAD", paths=["b"]) == [new]
        assert repository.blob(repository.tree(first)["a/é *.txt"].blob) == b"one\ntwo\n"
        assert repository.blame(second, "a/é *.txt") == [first, second]
        assert repository.grep(first, "two") == ["a/é *.txt"]
        assert repository.branch() == "main"


def test_a_partial_clone_gives_what_it_has_and_still_shows_renames(checkout, tmp_path):
    first = checkout.commit({"old.txt": POEM, "large": "x" * 9000})
    checkout.commit({"old.txt": None, "new.txt": POEM + "more\n", "large": None, "c": "y" * 900})
    clone = checkout.clone(tmp_path / "clone", "--filter=blob:limit=5000")
    with Repository(clone.folder) as repository:
        ids = [item.blob for item in repository.tree(first).values()]
        assert [data for _, data in repository.blobs(ids)] == [POEM.encode()]
        changes = repository.changes(first, "HEAD", renames=True)
        assert {(change.old_path, change.new_path) for change in changes} == {
            ("old.txt", "new.txt"),
            ("large", ""),
            ("", "c"),
        }


def test_what_is_not_there_is_named(checkout, tmp_path):
    with pytest.raises(Invalid, match="not in a git checkout"):
        Repository(tmp_path)
    with pytest.raises(NotFound, match="no commit yet"):
        Repository(checkout.folder).resolve("HEAD")
    first = checkout.commit()
    checkout.commit()
    shallow = Repository(checkout.clone(tmp_path / "clone", "--depth=1").folder)
    with pytest.raises(NotFound, match="--unshallow"):
        shallow.resolve(first)
    assert shallow.find("--all") is None


def test_no_program_that_the_repository_configures_is_run(checkout, tmp_path):
    first = checkout.commit({".gitattributes": "* filter=own diff=own\n", "a": "one\n"})
    checkout.commit({"a": "two\n"})
    for setting in ("filter.own.clean", "diff.own.textconv", "diff.external", "core.fsmonitor"):
        checkout.git("config", setting, f"touch {tmp_path / 'ran'}; cat")
    checkout.git("config", "filter.own.required", "true")
    checkout.write({"a": "six\n"})
    with Repository(checkout.folder) as repository:
        assert repository.uncommitted() == ["a"]
        assert repository.log("HEAD", options=["-Stwo"])
        assert repository.changes(first, "HEAD", renames=True)
        assert repository.blame("HEAD", "a")
        assert repository.grep("HEAD", "two")
    assert not (tmp_path / "ran").exists()
