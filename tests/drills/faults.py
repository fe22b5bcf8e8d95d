"""Kills the app, and then PostgreSQL, again and again while writers, syncs and deliveries run."""

import argparse
import random
import signal
import statistics
import time
from itertools import cycle, islice

from tests.drills import listening, team
from tests.drills.syncer import syncing
from tests.drills.writers import NO_RATE_LIMITS, assert_discreet, audit, wait_for_progress, writing
from tests.support.receiver import ALLOW_LOOPBACK, Receiver
from tests.support.server import children, kill, temporary_installation

WORKERS = 2


def kill_whole_app(installation):
    kill(installation.process.pid, *installation.workers)
    installation.process.wait()
    installation.start(workers=WORKERS)  # as a service manager would


def kill_supervisor(installation):
    installation.stop(signal.SIGKILL)
    installation.start(workers=WORKERS)


def kill_workers(installation):
    kill(*installation.workers)


def kill_whole_database(installation):
    kill(installation.cluster.pid, *children(installation.cluster.pid))


def kill_postmaster(installation):
    kill(installation.cluster.pid)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20, help="of each; default: %(default)s")
    kills = parser.parse_args().kills
    faults = [
        *islice(cycle([kill_whole_app, kill_workers, kill_supervisor]), kills),
        *islice(cycle([kill_whole_database, kill_postmaster]), kills),
    ]
    chance = random.Random(1)
    recoveries = []
    with (
        temporary_installation(**NO_RATE_LIMITS, **ALLOW_LOOPBACK) as installation,
        Receiver() as receiver,
    ):
        installation.start(workers=WORKERS)
        token = team.found(installation)
        listening.connect(installation.url, receiver)
        with writing([installation.url], token) as writers, syncing(installation) as syncer:
            for number, fault in enumerate(faults, 1):
                time.sleep(chance.random())
                began = time.monotonic()
                fault(installation)
                # Before any command runs: that would start the database, which `serve` must do.
                wait_for_progress(writers, decisions=2)
                recoveries.append(time.monotonic() - began)
                installation.run("verify", team.SLUG)
                print(f"{number:3} {fault.__name__:20} writing again in {recoveries[-1]:4.1f} s")
        print(audit(writers, team.Assistant(installation.url, token)))
        print(syncer.audit(team.Assistant(installation.url, token)))
        print(listening.audit_messages(receiver, writers))
        installation.run("verify", team.SLUG)
        assert_discreet(installation.output + installation.cluster.log.read_text(), token)
    print(
        f"verify passed after each of {len(faults)} kills. Writers were back within "
        f"{statistics.median(recoveries):.1f} s at the median and {max(recoveries):.1f} s at worst."
    )


if __name__ == "__main__":
    main()
