import signal
import threading

from tests.drills import listening, team
from tests.support.receiver import ALLOW_LOOPBACK, Receiver
from tests.support.server import temporary_installation, wait_until

ROLLED_BACK = f"""
from django.db import transaction
from memory.models import Door, Person
from memory.permissions import Caller
from tests.support.acts import add, correct
ben = Caller.find(Person.objects.get(username="ben"), "{team.SLUG}", Door.PAGE)
with transaction.atomic():
    print(correct(ben, add(ben, "Nobody hears of this."), "Nor of this.").number)
    transaction.set_rollback(True)
"""


def test_every_message_arrives_in_order_through_outages_kills_and_a_restore(migrated_data):
    receiver, proposed = Receiver(), []
    with temporary_installation(migrated_data, **ALLOW_LOOPBACK) as installation:
        installation.start(workers=2)
        bot = team.Assistant(installation.url, team.found(installation))
        lead = team.Lead(installation.url).sign_in()
        secret = listening.connect(installation.url, receiver)

        def work(*jobs):
            for job in jobs:
                proposed.append(bot.propose(f"The {job} job runs nightly.")["id"])
                assert lead.accept(proposed[-1])

        work("backup", "billing")
        assert installation.python(ROLLED_BACK) == "3"
        wait_until(lambda: "connection refused" in lead.get(listening.PAGE).text, "it is shown")
        installation.stop(signal.SIGKILL)
        installation.start(workers=2)
        work("digest", "reindex")

        # The receiver comes back, and `serve` dies as it waits for the answer to the third message.
        killed = threading.Event()
        receiver.before_answering = lambda _: len(receiver.posts) == 3 and killed.wait(120)
        with receiver:
            wait_until(lambda: len(receiver.posts) >= 3, "a message is under way")
            installation.stop(signal.SIGKILL)
            killed.set()
            installation.start(workers=2)
            wait_until(lambda: len(receiver.messages()) == 8, "all has arrived")
        assert len(receiver.posts) > 8

        work("cleanup")
        installation.stop()
        installation.run("backup", "team.backup")
        with temporary_installation(migrated_data, **ALLOW_LOOPBACK) as restored, receiver:
            restored.run("restore", installation.folder / "team.backup")
            restored.start()
            wait_until(lambda: len(receiver.messages()) == 10, "the restored server has caught up")
            log = installation.output + restored.output

    assert receiver.texts() == [
        text
        for number in proposed
        for text in (
            f"bot filed proposal {number}, to add an entry.",
            f"lena accepted proposal {number}.",
        )
    ]
    listening.assert_signed(receiver, secret)
    assert "could not be reached" in log
    assert not any(word in log for word in ("s3cret", secret, "Traceback"))
