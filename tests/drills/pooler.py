"""PgBouncer in transaction mode, in front of a throwaway PostgreSQL."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.database import create_external_database, throwaway_cluster
from tests.support.server import accepts_connections, free_port, wait_until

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
server_login_retry = 2
server_round_robin = 1
server_reset_query_always = 1
"""


@contextmanager
def pgbouncer():
    """Yields a DATABASE_URL that leads through PgBouncer to an empty database, and its cluster."""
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
                yield f"postgresql://team@127.0.0.1:{port}/team", cluster
            finally:
                process.kill()
