"""Runs the private PostgreSQL for as long as any command or server uses it.

Three file locks do the bookkeeping, because the kernel releases them even after `kill -9`:

- `start.lock` is held while the server is being started or stopped;
- `users.lock` is shared by all who use the server, and the last to leave stops it;
- the data folder is locked through a descriptor that every PostgreSQL process inherits, so it
  is free exactly when all of them are gone. A process id could be a zombie's, or reused.
"""

import fcntl
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo

from review.installation.errors import SetupError
from review.installation.home import Home, is_root, sync_folder
from review.installation.postgres import account, binaries

NAME = "corrigenda"
LONGEST_SOCKET_FOLDER = 85
PATIENCE_SECONDS = 300
LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
MEMORY_MB = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 1024**2
SERVER_SETTINGS = {
    # The only way in is a socket inside the data folder, whose mode is 700.
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "port": "5432",
    "max_connections": "300",
    # An eighth of the machine's memory, up to 1 GB. It is taken only as the record grows.
    "shared_buffers": f"{min(max(MEMORY_MB // 8, 128), 1024)}MB",
    "timezone": "UTC",
    # Compiling a query takes longer than running any of ours.
    "jit": "off",
    # Failed queries, and the details of their errors, quote what people wrote.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class Cluster:
    def __init__(self, home: Home, **server_settings: str) -> None:
        self.home = home
        self.data = home.path / "postgres"
        self.log = home.path / "postgres.log"
        self.server_settings = SERVER_SETTINGS | server_settings
        self._child: subprocess.Popen | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        port = self.server_settings["port"]
        return {"host": str(self._socket_folder), "port": port, "user": NAME, "dbname": NAME}

    @property
    def pid(self) -> int | None:
        """The id of the server's main process when it was last started."""
        try:
            return int((self.data / "postmaster.pid").read_text().partition("\n")[0])
        except (FileNotFoundError, ValueError):
            return None

    @contextmanager
    def in_use(self) -> Iterator["Cluster"]:
        users = self.home.open_lock("users")
        try:
            fcntl.flock(users, fcntl.LOCK_SH)
            self.start()
            yield self
        finally:
            os.close(users)
            self._stop_if_unused()

    def is_running(self) -> bool:
        if self._child:
            self._child.poll()
        return self.data.exists() and _is_locked(self.data)

    def start(self) -> None:
        """Returns once the server answers, whoever started it."""
        with self.home.locked("start"):
            if not self.data.exists():
                self._initialise()
            self._link_socket_folder()
            launched = False
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not self._answers():
                if time.monotonic() > deadline:
                    raise SetupError(f"The private database does not answer. See {self.log}.")
                if not self.is_running():
                    if launched:
                        raise SetupError(f"The private database did not start: {self._complaint()}")
                    self._launch()
                    launched = True
                time.sleep(0.02)
            self._create_database()

    def _stop_if_unused(self) -> None:
        with self.home.locked("start"):
            if _is_locked(self.home.path / "users.lock"):
                return
            if self.is_running() and (pid := self.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGINT)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while self.is_running() and time.monotonic() < deadline:
                time.sleep(0.01)
            if self._socket_folder != self.data:
                shutil.rmtree(self._socket_folder.parent, ignore_errors=True)

    def _initialise(self) -> None:
        draft = self.data.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        account.hand_over(draft)
        initdb = binaries.find(None, account.run_as_owner(draft)) / "initdb"
        options = [f"--username={NAME}", "--auth=trust", "--encoding=UTF8", f"--locale={LOCALE}"]
        if self.server_settings.get("fsync") == "off":
            options.append("--no-sync")
        if self._spawn(initdb, draft, [*options, "--data-checksums"]).wait():
            raise SetupError(f"The private database could not be created: {self._complaint()}")
        draft.rename(self.data)
        sync_folder(self.home.path)

    def _launch(self) -> None:
        account.hand_over(self.data)  # root may have copied it here
        major = int((self.data / "PG_VERSION").read_text())
        postgres = binaries.find(major, account.run_as_owner(self.data)) / "postgres"
        options = [f"--{name}={value}" for name, value in self.server_settings.items()]
        if self.pid is None:  # a server killed as it starts can leave its lock file empty
            (self.data / "postmaster.pid").unlink(missing_ok=True)
        (self.data / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
        # The folder's lock says that the last server is gone. This tells the new one to
        # disregard its process id, and leaves PostgreSQL's own shared-memory interlock in force.
        stale = {"PG_GRANDPARENT_PID": str(self.pid or 0)}
        self._child = self._spawn(postgres, self.data, options, stale)

    def _spawn(
        self, program: Path, data: Path, options: list[str], env: dict[str, str] | None = None
    ) -> subprocess.Popen:
        folder = os.open(data, os.O_RDONLY)
        log = os.open(self.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            # Under root, the server's account may not pass through the folders above its own.
            # It reaches its folder by the descriptor, and their permissions stay as they are.
            by_descriptor = Path(f"/proc/self/fd/{folder}")
            path = by_descriptor if is_root() and by_descriptor.exists() else data
            return subprocess.Popen(
                [program, "-D", path, *options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[folder],
                env={"PATH": os.defpath, "LC_ALL": "C", **(env or {})},
                start_new_session=True,  # Ctrl-C is for us, and others may still need the server
                **account.run_as_owner(data),
            )
        finally:
            os.close(folder)
            os.close(log)

    @property
    def _maintenance(self) -> str:
        return make_conninfo(make_conninfo(**self.parameters), dbname="postgres", connect_timeout=5)

    def _answers(self) -> bool:
        return psycopg.pq.PGconn.ping(os.fsencode(self._maintenance)) == psycopg.pq.Ping.OK

    def _create_database(self) -> None:
        with psycopg.connect(self._maintenance, autocommit=True) as server:
            if not server.execute("SELECT FROM pg_database WHERE datname = %s", [NAME]).rowcount:
                server.execute(f"CREATE DATABASE {NAME}")

    def _complaint(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines()[-10:]
        errors = [line for line in lines if any(s in line for s in ("FATAL", "PANIC", "error"))]
        return f"{(errors or lines or ['no reason given'])[-1].strip()} (see {self.log})."

    @property
    def _socket_folder(self) -> Path:
        """The data folder, or a short link to it where libpq cannot take its path."""
        path = os.fsencode(self.data)
        if len(path) <= LONGEST_SOCKET_FOLDER and b"," not in path:
            return self.data
        digest = hashlib.sha256(path).hexdigest()[:16]
        return Path(f"/tmp/corrigenda-{os.geteuid()}-{digest}/postgres")

    def _link_socket_folder(self) -> None:
        link = self._socket_folder
        if link == self.data:
            return
        link.parent.mkdir(mode=0o700, exist_ok=True)
        status = link.parent.lstat()
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise SetupError(f"{link.parent} is open to another user. Remove it and try again.")
        if not link.is_symlink():
            link.symlink_to(self.data)


def _is_locked(path: Path) -> bool:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        # Whoever else is only looking at the data folder must not be taken for the server.
        fcntl.flock(descriptor, (fcntl.LOCK_SH if path.is_dir() else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
