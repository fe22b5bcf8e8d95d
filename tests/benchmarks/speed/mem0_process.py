"""Answers each query on standard input with how long mem0 took. Runs in the peers' environment."""

import json
import sys
import time
from pathlib import Path

import psycopg

from tests.benchmarks import corpus
from tests.benchmarks.quality.peers import open_mem0


def main(model, folder, size, database):
    memory = open_mem0(model, folder, "pgvector", connection_string=database, hnsw=True)
    if not (folder / "filled").exists():
        for said in corpus.statements(size):
            memory.add(said.text, user_id="team", infer=False)
        with psycopg.connect(database, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
        (folder / "filled").touch()
    for line in sys.stdin:
        start = time.perf_counter()
        memory.search(json.loads(line), filters={"user_id": "team"}, top_k=10)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
