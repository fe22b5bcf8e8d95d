import pytest

from memory.checkout import Repository
from memory.drift.claims import Citation, Claim
from memory.drift.scanning import scan


@pytest.fixture
def drift(checkout):
    """`drift(statement, files, changes...)` makes a commit of each, and scans from the first."""

    def run(statement, files=None, *changes, context="", cites=(), since=None):
        base = since or checkout.commit(files)
        for change in changes:
            checkout.commit(change)
        citations = tuple(Citation(*cited) for cited in cites)
        with Repository(checkout.folder) as repository:
            claim = Claim(statement, (base,), context, citations)
            return scan(repository, [claim], repository.resolve("HEAD"))

    return run
