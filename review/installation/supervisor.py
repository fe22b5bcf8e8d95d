"""Keeps the workers and the private database running until it is told to stop."""

import errno
import logging
import multiprocessing
import os
import socket
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import psycopg

from review.installation import startup, worker
from review.installation.errors import SetupError, first_line
from review.installation.secrets import KEY_SECRET, SECRET_KEY

log = logging.getLogger(__name__)
processes = multiprocessing.get_context("spawn")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # The workers of a server that was just killed may take a moment to let go.
    deadline = time.monotonic() + 2
    while True:
        try:
            return socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise SetupError(
                    f"Cannot listen on {host}, port {port}: {error.strerror}."
                ) from error
            if time.monotonic() > deadline:
                raise SetupError(f"Port {port} is in use. Choose another with --port.") from error
            time.sleep(0.1)


class Supervisor:
    def __init__(self, listener: socket.socket, count: int) -> None:
        self.listener = listener
        self.count = count
        self.workers: list[BaseProcess] = []
        self.cluster = startup.private_cluster()

    def start(self) -> None:
        """Returns once there are enough workers, and all of them take requests."""
        self.secrets = _secrets()
        starting = [self._spawn() for _ in range(self.count - len(self.workers))]
        for ready in starting:
            with ready:
                try:
                    ready.recv()
                except EOFError:
                    raise SetupError("A worker ended as it was starting.") from None

    def watch(self) -> None:
        while True:
            time.sleep(0.2)
            try:
                self._revive_database()
                self._revive_workers()
            except (SetupError, psycopg.OperationalError) as error:
                log.error("%s Trying again.", first_line(error))
                time.sleep(1)

    def stop(self) -> None:
        for process in self.workers:
            process.terminate()
        deadline = time.monotonic() + worker.GRACE_SECONDS + 2
        with suppress(KeyboardInterrupt):  # a second Ctrl-C means now
            for process in self.workers:
                process.join(max(0, deadline - time.monotonic()))
        for process in self.workers:
            process.kill()
            process.join()
        self.workers = []

    def _spawn(self) -> Connection:
        # Python would otherwise start the worker with the working directory on its path.
        os.environ["PYTHONSAFEPATH"] = "1"
        ours, theirs = processes.Pipe(duplex=False)
        with theirs:
            process = processes.Process(target=worker.run, args=(self.listener, theirs))
            process.start()
        self.workers.append(process)
        return ours

    def _revive_database(self) -> None:
        if self.cluster and not self.cluster.is_running():
            log.warning("The private database stopped. Starting it again.")
            self.cluster.start()

    def _revive_workers(self) -> None:
        if _secrets() != self.secrets:
            log.warning("A restore has changed the secrets. Restarting the workers.")
            self.stop()
        for process in [process for process in self.workers if not process.is_alive()]:
            log.warning("A worker ended with code %s. Starting another.", process.exitcode)
            self.workers.remove(process)
        if len(self.workers) < self.count:
            self.start()


def _secrets() -> list[str]:
    return [secret.read(startup.home()) for secret in (SECRET_KEY, KEY_SECRET)]
