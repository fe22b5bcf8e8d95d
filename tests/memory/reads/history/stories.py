"""Ways to give a project a past, and to read a page as a person would."""

import datetime
import html
import re

from memory import clock
from tests.support.acts import add, approve, correct


def at(day, time="12:00"):
    return clock.stopped_at(datetime.datetime.fromisoformat(f"{day}T{time}Z"))


def change(lead, author, entry, *statements):
    """Replaces the entry with each statement in turn, and gives the last entry."""
    for statement in statements:
        proposal = correct(author, entry, statement)
        entry = approve(lead, proposal, acknowledged=True, note="agreed")
    return entry


def bring_back(lead, author, statement):
    return approve(lead, add(author, statement).proposal, acknowledged=True, note="it holds again")


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


def text_of(response):
    return words(response.text.partition("<main")[2])


def rows_of(response):
    assert response.status_code == 200
    return [words(row) for row in re.findall(r"<li\b.*?</li>", response.text, re.DOTALL)]


def section(response, name):
    return words(re.search(rf'<section[^>]* id="{name}">(.*?)</section>', response.text, re.S)[1])
