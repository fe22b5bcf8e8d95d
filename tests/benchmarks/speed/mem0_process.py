"""Answers each query on standard input with how long mem0 took. Runs in the peers' environment."""

import json
import sys
import time
from pathlib import Path

from tests.benchmarks import corpus
from tests.benchmarks.quality.peers import open_mem0


def main(model, folder, size):
    folder.mkdir(parents=True, exist_ok=True)
    memory = open_mem0(model, folder)
    if not (folder / "filled").exists():
        for said in corpus.statements(size):
            memory.add(said.text, user_id="team", infer=False)
        (folder / "filled").touch()
    for line in sys.stdin:
        start = time.perf_counter()
        memory.search(json.loads(line), filters={"user_id": "team"}, top_k=10)
        print(time.perf_counter() - start, flush=True)
    memory.vector_store.client.close()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
