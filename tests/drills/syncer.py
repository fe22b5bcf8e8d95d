"""A repository whose rules keep changing, and the CI job that syncs it through any outage."""

import os
import subprocess
import threading
from contextlib import contextmanager

from tests.drills import team
from tests.support.repositories import ALONE, Checkout
from tests.support.server import CORRIGENDA, wait_until

RULE = "The test suite must finish within {} minutes."
GRANT = f"""
from memory.actions.assistants import add_assistant
from memory.models import Door, Person
from memory.permissions import Caller
lena = Caller.find(Person.objects.get(username="lena"), "{team.SLUG}", Door.PAGE)
print(add_assistant(lena, "git", lena.person, reviewed_in_git=True).secret)
"""


class Syncer(threading.Thread):
    def __init__(self, installation):
        super().__init__(daemon=True)
        self.checkout = Checkout(installation.folder / "app")
        self.environment = {
            **os.environ,
            **ALONE,
            "XDG_CONFIG_HOME": str(installation.folder / "settings"),
            "CORRIGENDA_PROJECT": f"{installation.url}/p/{team.SLUG}",
            "CORRIGENDA_TOKEN": installation.python(GRANT),
        }
        self.said, self.runs = [], []
        self.stopping = threading.Event()

    def run(self):
        while not self.stopping.wait(0.5):
            self.said.append(RULE.format(len(self.said) + 2))
            self.checkout.commit({"AGENTS.md": f"- Indent with tabs.\n- {self.said[-1]}\n"})
            self.sync()

    def sync(self):
        place = {"cwd": self.checkout.folder, "env": self.environment}
        self.runs.append(subprocess.run([CORRIGENDA, "sync"], capture_output=True, **place))
        return self.runs[-1].returncode == 0

    def audit(self, assistant):
        """Every commit took effect once, whichever sync brought it."""
        line = [e for e in assistant.read_all("entries", state="all") if "suite" in e["statement"]]
        line.sort(key=lambda entry: entry["id"])
        assert [entry["statement"] for entry in line] == self.said
        assert [entry["state"] for entry in line] == ["superseded"] * (len(line) - 1) + ["current"]
        assert not any(b"Traceback" in run.stderr for run in self.runs)
        failed = sum(run.returncode != 0 for run in self.runs)
        return f"{len(line)} commits took effect once each. {failed} syncs met an outage."


@contextmanager
def syncing(installation):
    syncer = Syncer(installation)
    syncer.start()
    try:
        wait_until(lambda: syncer.runs, "the first sync has run")
        yield syncer
    finally:
        syncer.stopping.set()
        syncer.join()
    assert syncer.sync(), syncer.runs[-1].stderr
