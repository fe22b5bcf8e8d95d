"""What the check costs, in a made-up project in which a fifth of the entries are retired."""

import csv
import io
import time

from memory.limits import LIMITS
from memory.reads.entries import confirm_release
from tests.benchmarks.corpus import statements
from tests.support.importing import bring

ENTRIES = 10_000


def measure(lead):
    """Seconds, by what took them."""
    texts = (statement.text for statement in statements(ENTRIES, seed=1))
    draft = " ".join(texts)[: LIMITS.draft]
    acts = {
        f"adopting {ENTRIES:,} rows into an empty project": lambda: _adopt(lead, 1),
        f"checking a draft of {len(draft):,} characters": lambda: confirm_release(
            lead, None, draft
        ),
        "adopting as many rows again": lambda: _adopt(lead, ENTRIES + 1),
    }
    for label, act in acts.items():
        started = time.monotonic()
        act()
        yield label, time.monotonic() - started


def _adopt(lead, start):
    table = io.StringIO()
    rows = (
        (row.number, row.text, "retracted" if row.retired else "accepted")
        for row in statements(ENTRIES, start=start)
    )
    csv.writer(table).writerows([("id", "statement", "status"), *rows])
    bring(lead, table.getvalue(), f"from-{start}.csv", adopt=True)
