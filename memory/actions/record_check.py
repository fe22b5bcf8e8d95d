from typing import NamedTuple

from memory.errors import Invalid
from memory.models import Check, Outcome
from memory.permissions import Caller, Right
from memory.steps.acting import acting, current_entries
from memory.steps.filing import Filer
from memory.text.cleaning import clean, clean_line


class Recorded(NamedTuple):
    check: Check
    # False when the same divergence had been reported before.
    is_new: bool


def record_check(
    caller: Caller, entry: int, outcome: str, *, source: str = "", says: str = ""
) -> Recorded:
    """Write down what an entry's source says. With no source given, it is the entry's first."""
    if outcome not in Outcome.values:
        raise Invalid(f"The outcome must be one of {', '.join(Outcome.values)}.", field="outcome")
    says = clean(says, "says", required=outcome == Outcome.DIFFERS)
    source = clean_line(source, "source")
    with acting(caller, Right.WRITE) as act:
        [checked] = current_entries(act, [entry])
        source = source or next((cited["locator"] for cited in checked.sources), "")
        number, is_new = Filer(act).check(entry, outcome, source, says)
        return Recorded(Check.objects.find(act.project, number), is_new)
