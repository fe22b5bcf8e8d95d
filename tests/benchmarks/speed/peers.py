"""The peers, each in a process and an environment of its own, on the same corpus."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from psycopg.conninfo import make_conninfo

from review.installation.home import Home
from review.installation.postgres.cluster import Cluster
from tests.benchmarks import corpus
from tests.benchmarks.quality.__main__ import MODEL, PEERS

MEMORY_SERVER = "@modelcontextprotocol/server-memory@2026.8.31"


@contextmanager
def mem0(folder, size):
    """Yields a function that times one search, measured inside mem0's own process.

    Its store is pgvector with an HNSW index, on a PostgreSQL that is set up as our own is.
    """
    folder.mkdir(exist_ok=True)
    cluster = Cluster(Home(folder))
    packages = [f"--with={package}" for package in (*PEERS, "psycopg[binary,pool]")]
    uv = ["uv", "run", "--quiet", "--isolated", "--no-project", *packages]
    script = ["python", "-m", "tests.benchmarks.speed.mem0_process", MODEL, str(folder), str(size)]
    command = [*uv, *script, make_conninfo(**cluster.parameters)]
    with (
        mock.patch.dict(os.environ, CORRIGENDA_POSTGRES="conda-forge"),
        cluster.in_use(),
        _process(command, cwd=Path(__file__).parents[3]) as ask,
    ):
        yield ask


@contextmanager
def memory_server(folder, size):
    """Yields a function that times one `search_nodes` call over stdio."""
    folder.mkdir(parents=True, exist_ok=True)
    entities = (
        {"type": "entity", "name": f"e{s.number}", "entityType": "fact", "observations": [s.text]}
        for s in corpus.statements(size)
    )
    store = folder / "memory.jsonl"
    store.write_text("\n".join(map(json.dumps, entities)))
    environment = os.environ | {"MEMORY_FILE_PATH": str(store)}
    with _process(["npx", "--yes", MEMORY_SERVER], cwd=folder, env=environment) as ask:

        def call(method, **params):
            reply = ask({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
            assert not reply["result"].get("isError"), reply

        def search(query):
            start = time.perf_counter()
            call("tools/call", name="search_nodes", arguments={"query": query})
            return time.perf_counter() - start

        client = {"name": "benchmark", "version": "1"}
        call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        yield search


@contextmanager
def _process(command, **options):
    """Yields a function that sends a line of JSON and reads one. Closing its input ends it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as process:

        def ask(message):
            print(json.dumps(message), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask
