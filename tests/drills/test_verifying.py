"""A ledger too long to verify within a request."""

import psycopg

from memory.actions.verify import MOST_AT_ONCE
from tests.drills import team
from tests.support.server import temporary_installation, wait_until

PAGE = f"/p/{team.SLUG}/ledger/"


def verdict(lead, expected):
    lead.press(PAGE, "Verify now")
    assert "Verification has begun" in lead.get(PAGE).text
    wait_until(lambda: expected in lead.get(PAGE).text, f"the page says {expected!r}")
    return lead.get(PAGE).text


def test_a_long_ledger_is_verified_in_the_background(migrated_data):
    with temporary_installation(migrated_data) as site:
        team.found(site.start())
        rows = (f"Tree {number} is in row {number}." for number in range(MOST_AT_ONCE))
        (site.folder / "trees.csv").write_text("\n".join(["statement", *rows]))
        site.run("import", team.SLUG, "trees.csv", "--as", "lena", "--adopt")
        lead = team.Lead(site.url).sign_in()
        assert "all 20,0" in verdict(lead, "Intact when last verified")

        with psycopg.connect(**site.cluster.parameters) as admin:
            admin.execute("UPDATE memory_entry SET statement = 'Felled.' WHERE number = 19999")
        assert "The statement of entry 19999 is not" in verdict(lead, "Verification failed")
