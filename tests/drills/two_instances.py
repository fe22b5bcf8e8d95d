"""Runs two instances on one PostgreSQL, through PgBouncer in transaction mode."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.drills import listening, team
from tests.drills.writers import NO_RATE_LIMITS, assert_discreet, audit, wait_for_progress, writing
from tests.review.mcp.calling import connected
from tests.support.database import create_external_database, throwaway_cluster
from tests.support.oauth import OAuthClient
from tests.support.receiver import ALLOW_LOOPBACK, Receiver
from tests.support.server import accepts_connections, free_port, temporary_installation, wait_until

# Far fewer server connections than clients, each wiped between transactions, so that any
# reliance on a session shows.
PGBOUNCER = """
[databases]
team = host=127.0.0.1 port={database_port} dbname=team

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = users.txt
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
server_reset_query_always = 1
"""


@contextmanager
def pgbouncer():
    """Yields a DATABASE_URL that leads through PgBouncer to an empty database."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        sys.exit("This run needs PgBouncer: apt-get install pgbouncer")
    port, database_port = free_port(), free_port()
    with (
        throwaway_cluster(listen_addresses="127.0.0.1", port=str(database_port)) as cluster,
        tempfile.TemporaryDirectory() as name,
    ):
        create_external_database(cluster, "team")
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users.txt").write_text('"team" ""\n')
        settings = PGBOUNCER.format(port=port, database_port=database_port)
        (folder / "pgbouncer.ini").write_text(settings)
        unprivileged = ["--user=nobody"] if os.geteuid() == 0 else []
        command = [program, "--quiet", *unprivileged, "pgbouncer.ini"]
        with subprocess.Popen(command, cwd=folder) as process:
            try:
                wait_until(lambda: accepts_connections(port), "PgBouncer listens")
                yield f"postgresql://team@127.0.0.1:{port}/team"
            finally:
                process.kill()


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
        pgbouncer() as url,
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
