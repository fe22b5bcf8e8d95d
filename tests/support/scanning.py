"""What a scan would report, without a repository."""

from memory.actions.record_scan import Examined, Reported, record_scan
from memory.drift.claims import Found


def finding(entry, name, now="", *, commit="a"):
    """`name` in the entry's statement has become `now`, or is gone."""
    cause = {"id": commit * 40, "author": "Ada", "at": "2024-01-01T00:00:00Z", "message": "Tidy up"}
    found = Found(name, now, "", cause)
    says = f"It is now {now}." if now else "It is no longer there."
    places = [entry.statement.index(name)]
    return Reported("differs" if now else "gone", name, says, found, places)


def scanned(caller, findings):
    """`findings` has a list of them for each entry."""
    examined = [Examined(entry.number, findings=found) for entry, found in findings.items()]
    return record_scan(caller, "f" * 40, examined)
