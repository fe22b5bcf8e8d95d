"""A webhook for the drills' project, and a check of all that it heard."""

import re

from standardwebhooks import Webhook

from tests.drills import team
from tests.support.server import wait_until

PAGE = f"/p/{team.SLUG}/settings/notifications/"


def connect(url, receiver):
    """As a lead does it. Gives the signing secret."""
    chosen = {"service": "webhook", "address": receiver.url, "occasions": ["waiting", "decided"]}
    with team.Lead(url) as lead:
        added = lead.sign_in().press(PAGE, "Add destination", **chosen)
        return re.search(r"whsec_[\w+/=]+", lead.get(added.headers["Location"]).text)[0]


def heard(receiver, verb):
    found = (re.match(rf"(?:bot|lena) {verb} proposal (\d+)", text) for text in receiver.texts())
    return [int(each[1]) for each in found if each]


def audit_messages(receiver, writers):
    """Each proposal was told once as waiting and once as accepted, in the ledger's order."""
    proposed = sorted(number for writer in writers for number in writer.proposed)
    wait_until(lambda: len(heard(receiver, "accepted")) >= len(proposed), "all is told", 300)
    assert heard(receiver, "filed") == sorted(heard(receiver, "accepted")) == proposed
    seqs = [seq for message in receiver.messages() for seq in message["events"] or ()]
    assert seqs == sorted(seqs), "A message overtook another."
    count = len(receiver.messages())
    return f"{count} messages arrived in order, with {len(receiver.posts) - count} repeats."


def assert_signed(receiver, secret):
    for _, headers, body in receiver.posts:
        Webhook(secret).verify(body, headers)
