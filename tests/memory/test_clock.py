"""The server's clock is put back."""

import datetime

import pytest

from memory import clock
from memory.errors import Throttled
from memory.limits import LIMITS
from tests.memory.ledger.tampering import erase_all
from tests.support.acts import add, approve, assert_verifies, correct, retraction, served


def test_what_has_just_been_added_can_be_corrected_retracted_and_erased(lead, member):
    plums, pears, figs = (add(member, f"{fruit} wait.") for fruit in ("Plums", "Pears", "Figs"))
    with clock.stopped_at(clock.now() - datetime.timedelta(minutes=5)):
        new = approve(lead, correct(member, plums, "Plums go at once."))
        approve(lead, correct(member, new, "Plums go by noon."))
        approve(lead, retraction(member, pears))
        erase_all(lead, "entry", figs.number)
        assert served(lead) == ["Plums go by noon."]
    assert_verifies(lead.project)


def test_the_rate_limit_does_not_stick(assistant, monkeypatch):
    monkeypatch.setattr(LIMITS, "reads_per_minute", 1)
    now = clock.now()
    for minutes in (0, -60, -59):
        with clock.stopped_at(now + datetime.timedelta(minutes=minutes)):
            served(assistant)
            with pytest.raises(Throttled):
                served(assistant)
