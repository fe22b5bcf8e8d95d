"""Runs two instances on one PostgreSQL, through PgBouncer in transaction mode."""

import secrets
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx2

from tests.drills import listening, team
from tests.drills.pooler import pgbouncer
from tests.drills.writers import NO_RATE_LIMITS, assert_discreet, audit, wait_for_progress, writing
from tests.review.mcp.calling import connected
from tests.support.oauth import OAuthClient
from tests.support.receiver import ALLOW_LOOPBACK, Receiver
from tests.support.server import temporary_installation


def refresh_on_both(one, other):
    app, tokens = team.connect_client(one.url)
    apps = [app, OAuthClient(httpx2.Client(base_url=other.url, timeout=60), app.id, app.address)]
    for _ in range(5):
        with ThreadPoolExecutor() as pool:
            answers = pool.map(OAuthClient.refresh, apps * 2, [tokens] * 4)
        [tokens] = [answer for answer in answers if answer.get("error") != "invalid_grant"]
    for instance in (one, other):
        with connected(f"{instance.url}/p/{team.SLUG}", tokens["access_token"]) as tools:
            tools.told("recall")
    print("A client that signed in on one served on both. Of refreshes that raced, one succeeded.")


def main():
    shared = (
        NO_RATE_LIMITS
        | ALLOW_LOOPBACK
        | {
            "CORRIGENDA_KEY_SECRET": secrets.token_urlsafe(48),
            "CORRIGENDA_SECRET_KEY": secrets.token_urlsafe(48),
        }
    )
    with (
        pgbouncer() as (url, _),
        Receiver() as receiver,
        temporary_installation(DATABASE_URL=url, **shared) as one,
        temporary_installation(DATABASE_URL=url, **shared) as other,
    ):
        one.environment["CORRIGENDA_URL"] = other.environment["CORRIGENDA_URL"] = one.url
        one.start(wait=False)
        other.start(wait=False)
        one.wait_until_healthy()
        other.wait_until_healthy()
        assert (one.output + other.output).count("tables up to date") == 1
        print("Both started together on an empty database, and one of them migrated.")

        token = team.found(one)
        listening.connect(one.url, receiver)
        refresh_on_both(one, other)
        with writing([one.url, other.url], token) as writers:
            wait_for_progress(writers, decisions=10)
            assert not any(writer.outages for writer in writers)
            print("One sign-in and one token served on both, with no failed request.")
            other.run("backup", "live.backup")
            one.stop(signal.SIGKILL)
            wait_for_progress(writers, decisions=3)
            print("With one killed, the other carried on.")
        print(audit(writers, team.Assistant(other.url, token)))
        print(listening.audit_messages(receiver, writers))
        other.run("verify", team.SLUG)
        assert_discreet(one.output + other.output, token)
        assert not one.home.exists()
        assert not other.home.exists()

        with temporary_installation() as private:
            private.run("restore", other.folder / "live.backup")
            private.run("verify", team.SLUG)
        print("The ledger verifies, and so does a restore of a backup made under load.")


if __name__ == "__main__":
    main()
