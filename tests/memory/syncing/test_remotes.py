import pytest

from memory.checkout import Repository
from memory.syncing.remotes import address_of, url_of


@pytest.mark.parametrize(
    ("remote", "message", "url"),
    [
        ("git@github.com:o/a.git", "Fix", "https://github.com/o/a/commit/abc"),
        ("https://x:secret@github.com/o/a", "Fix (#4)\n\nMore", "https://github.com/o/a/pull/4"),
        (
            "https://github.com/o/a/",
            "Merge pull request #5 from b",
            "https://github.com/o/a/pull/5",
        ),
        ("https://github.com/o/a", "Fix\n\n* Other (#4)", "https://github.com/o/a/commit/abc"),
        ("ssh://git@gitlab.com:22/g/s/a.git", "Fix (#4)", "https://gitlab.com/g/s/a/-/commit/abc"),
        (
            "http://git:81/g/a",
            "M\n\nSee merge request g/a!9",
            "http://git:81/g/a/-/merge_requests/9",
        ),
        ("/srv/git/a.git", "Fix", ""),
        ("../a.b/c", "Fix", ""),
        ("file:///srv/a.git", "Fix", ""),
    ],
)
def test_a_commit_is_linked_without_credentials(checkout, remote, message, url):
    checkout.git("remote", "add", "origin", remote)
    with Repository(checkout.folder) as repository:
        assert url_of(address_of(repository), "abc", message) == url
