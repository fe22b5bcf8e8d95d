"""Real servers: `corrigenda serve` on a home of its own, and the ASGI app on the test database."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
import uvicorn

from review.installation.home import Home
from review.installation.postgres.cluster import Cluster
from review.installation.worker import server_config

CORRIGENDA = Path(sys.executable).with_name("corrigenda")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def accepts_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children(pid, pattern="."):
    found = subprocess.run(["pgrep", "-P", str(pid), "-f", pattern], capture_output=True)
    return [int(child) for child in found.stdout.split()]


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting until {what}."
        time.sleep(0.05)
    return result


class Installation:
    """A home in `folder`, the commands that work on it, and at most one server."""

    def __init__(self, folder, *, program=CORRIGENDA, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.home = self.folder / "home"
        self.log = self.folder / "serve.log"
        self.program = program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name == "CORRIGENDA_POSTGRES"
            or not name.startswith(("CORRIGENDA_", "DJANGO_", "DATABASE_URL", "PYTHONDONTWRITE"))
        }
        own = {"CORRIGENDA_HOME": str(self.home), "CORRIGENDA_CLIENT_HOSTS": "127.0.0.1"}
        self.environment = inherited | own | environment

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        if self.cluster.is_running():  # left by a server that was killed
            with self.cluster.in_use():
                pass

    @property
    def cluster(self):
        return Cluster(Home(Path(self.environment["CORRIGENDA_HOME"])))

    @property
    def workers(self):
        return children(self.process.pid, "spawn_main")

    @property
    def output(self):
        """All that the server has printed."""
        return self.log.read_text()

    def run(self, *arguments, input="", check=True, **environment):
        """Runs a command to its end, and gives its `CompletedProcess`."""
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            input=input,
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=self.environment | environment,
            timeout=600,
        )
        assert not (check and result.returncode), f"{arguments} failed:\n{result.stderr}"
        return result

    def python(self, code):
        """Runs code in `corrigenda shell`, and gives what it printed."""
        return self.run("shell", "--no-imports", "-c", code).stdout.strip()

    def start(self, *, workers=1, wait=True):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self.program, "serve", f"--port={self.port}", f"--workers={workers}"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=self.environment,
            )
            self._printed_before = log.tell()
        if wait:
            self.wait_until_healthy()
        return self

    def wait_until_healthy(self):
        def ready():
            assert self.process.poll() is None, f"The server ended:\n{self.output}"
            greeted = b"is running" in self.log.read_bytes()[self._printed_before :]
            return greeted and self.is_healthy()

        wait_until(ready, "the server is healthy")

    def is_healthy(self):
        try:
            return httpx2.get(f"{self.url}/healthz", timeout=10).is_success
        except httpx2.TransportError:
            return False

    def stop(self, how=signal.SIGTERM):
        """Gives the server's exit code."""
        if self.process is None:
            return None
        self.process.send_signal(how)
        return self.process.wait(timeout=60)


@contextmanager
def temporary_installation(data=None, **environment):
    """Given `migrated_data`, it is spared the seconds that making a database takes."""
    with (
        tempfile.TemporaryDirectory(prefix="corrigenda-test-") as folder,
        Installation(folder, **environment) as installation,
    ):
        if data:
            shutil.copytree(data, installation.cluster.data)
        yield installation


@pytest.fixture
def installation():
    """An installation in which nothing has run yet."""
    with temporary_installation() as installation:
        yield installation


@pytest.fixture(scope="session")
def server(migrated_data):
    """One running `corrigenda serve`, shared by all tests: each should make its own project."""
    with temporary_installation(migrated_data) as installation:
        yield installation.start()


@pytest.fixture
def served(transactional_db, settings):
    """The address of the real ASGI app, running in a thread on the test database."""
    with serving(settings) as url:
        yield url


@contextmanager
def serving(settings):
    from review.site.asgi import create_app

    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings.CORRIGENDA_URL = url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        settings.CSRF_TRUSTED_ORIGINS = [url]
        app = create_app()
        config = server_config(app)
        config.timeout_graceful_shutdown = 2
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started or not thread.is_alive(), "the app has started")
        assert server.started
        yield url
        server.should_exit = True
        thread.join()
