"""Writers that go on correcting their own statement through any outage, and an audit of them."""

import threading
import time
from collections import Counter
from contextlib import contextmanager

import httpx2

from tests.drills.team import Assistant, Lead
from tests.support.server import wait_until

# The writers are meant to be faster than any assistant may be.
NO_RATE_LIMITS = {
    "CORRIGENDA_LIMIT_WRITES_PER_MINUTE": "1000000",
    "CORRIGENDA_LIMIT_READS_PER_MINUTE": "1000000",
}


class Writer(threading.Thread):
    """Remembers what the server acknowledged. Each attempt goes to the next of `urls`."""

    def __init__(self, name, urls, token, cookies):
        super().__init__(name=name, daemon=True)
        self.doors = [(Assistant(url, token), Lead(url, cookies=cookies)) for url in urls]
        self.proposed = {}
        self.accepted = set()
        self.outages = Counter()
        self.stopping = False
        self.error = None

    def run(self):
        entry = None
        try:
            while not self.stopping:
                statement = f"The {self.name} job runs every {len(self.proposed) + 2} minutes."
                proposal = self.persist(self.propose, statement, entry)
                self.proposed[proposal] = statement
                entry = self.persist(self.accept, proposal)
        except Exception as error:
            self.error = error

    def propose(self, assistant, lead, statement, entry):
        return assistant.propose(statement, replaces=entry)["id"]

    def accept(self, assistant, lead, proposal):
        """An acceptance whose answer was lost may have gone through, so it looks first."""
        entry = assistant.read(f"proposals/{proposal}")["entry"]
        assert entry or proposal not in self.accepted, f"Acceptance {proposal} was lost."
        if not entry and lead.accept(proposal):
            self.accepted.add(proposal)
        return entry

    def persist(self, attempt, *arguments):
        while True:
            self.doors.append(self.doors.pop(0))
            try:
                if result := attempt(*self.doors[0], *arguments):
                    return result
                continue
            except httpx2.TransportError:
                self.outages["no answer"] += 1
            except httpx2.HTTPStatusError as error:
                if error.response.status_code != 503:
                    raise
                self.outages["503"] += 1
            time.sleep(0.1)


@contextmanager
def writing(urls, token, count=4):
    with Lead(urls[0]) as lead:
        cookies = dict(lead.sign_in().cookies)
    names = ["backup", "billing", "digest", "reindex"][:count]
    writers = [Writer(name, urls, token, cookies) for name in names]
    for writer in writers:
        writer.start()
    wait_for_progress(writers)
    yield writers
    for writer in writers:
        writer.stopping = True
    wait_until(lambda: not any(writer.is_alive() for writer in writers), "the writers finish")
    raise_errors(writers)


def wait_for_progress(writers, decisions=1):
    for _ in range(decisions):
        wait_for_decision(writers)


def wait_for_decision(writers):
    goals = [len(writer.accepted) + 1 for writer in writers]

    def reached():
        raise_errors(writers)
        return all(len(w.accepted) >= goal for w, goal in zip(writers, goals, strict=True))

    wait_until(reached, "every writer has had another proposal accepted")


def raise_errors(writers):
    for writer in writers:
        if writer.error:
            raise writer.error


def audit(writers, assistant):
    """Each writer's statements must form one unbroken line that ends in one current entry."""

    def theirs(route, **parameters):
        items = assistant.read_all(route, **parameters)
        return {item["id"]: item for item in items if "job runs every" in item["statement"]}

    proposals, entries = theirs("proposals", status="accepted"), theirs("entries", state="all")
    acknowledged = sum(len(writer.proposed) for writer in writers)
    assert len(entries) == len(proposals) == acknowledged, "Something was lost or written twice."
    for writer in writers:
        line = [entries[proposals[number]["entry"]] for number in writer.proposed]
        assert [entry["statement"] for entry in line] == list(writer.proposed.values())
        assert [entry["state"] for entry in line] == ["superseded"] * (len(line) - 1) + ["current"]
        assert [entry["replaced_by"] for entry in line[:-1]] == [[e["id"]] for e in line[1:]]
    outages = sum((writer.outages for writer in writers), Counter())
    return (
        f"{acknowledged} proposals and {sum(len(w.accepted) for w in writers)} acceptances were "
        f"acknowledged; none is lost, repeated or half-applied. Failed requests: {dict(outages)}."
    )


def assert_discreet(log, token):
    assert token not in log, "A log holds the token."
    assert "job runs every" not in log, "A log holds a statement."
