"""Recall@5 of word search, the extra, plain BM25 and mem0, on the same entries and questions.

CORRIGENDA_POSTGRES=conda-forge uv run --all-extras python -m tests.benchmarks.quality
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from memory import search
from memory.search.meaning.background import Embedder
from memory.search.meaning.model import Unavailable
from tests.benchmarks.database import database
from tests.benchmarks.quality import dataset
from tests.support.shared import SHARED_DATA

DEPTH = 5
PROJECT = 1
MODEL = "Xenova/all-MiniLM-L6-v2"
PEERS = ("bm25s==0.3.16", "pystemmer", "mem0ai==2.2.1", "fastembed")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=SHARED_DATA, help="the sample data's folder")
    parser.add_argument("--tuning", action="store_true", help="skip held-out questions and peers")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"There is no sample data at {options.data}.")
    documents, questions = dataset.load(options.data)
    if options.tuning:
        questions = [question for question in questions if not question.held_out]
    with database("search"):
        answers = ours(documents, questions)
    if not options.tuning:
        answers |= peers(documents, questions)
    print(f"Recall@{DEPTH} over {len(documents):,} entries\n")
    report(questions, answers)


def ours(documents, questions):
    def ask():
        replies = [search.find(PROJECT, question.text, limit=DEPTH) for question in questions]
        return [[hit.number for hit in reply.hits] for reply in replies]

    search.add(PROJECT, search.Shelf.CURRENT, documents)
    answers = {"Word search": ask()}
    try:
        Embedder(MODEL).catch_up()
    except Unavailable as error:
        print(f"The extra was not measured: {error}", file=sys.stderr)
        return answers
    return answers | {"With the extra": ask()}


def peers(documents, questions):
    texts = [f"{document.context}\n{document.statement}".strip() for document in documents]
    asked = [question.text for question in questions]
    with tempfile.TemporaryDirectory() as folder:
        task, reply = Path(folder, "task.json"), Path(folder, "answers.json")
        task.write_text(
            json.dumps({"texts": texts, "questions": asked, "depth": DEPTH, "model": MODEL})
        )
        uv = ["uv", "run", "--quiet", "--isolated", "--no-project", *(f"--with={p}" for p in PEERS)]
        subprocess.run([*uv, Path(__file__).with_name("peers.py"), task, reply], check=True)
        return {
            name: [[documents[at].number for at in found] for found in answers]
            for name, answers in json.loads(reply.read_text()).items()
        }


def report(questions, answers):
    """A question counts as answered when one of its answers is among the first five."""
    groups = {
        "All": questions,
        **{kind.title(): [q for q in questions if q.kind == kind] for kind in dataset.KINDS},
        "Tuning": [q for q in questions if not q.held_out],
        "Held out": [q for q in questions if q.held_out],
    }
    groups = {title: group for title, group in groups.items() if group}
    print_row("", [f"{title} ({len(group)})" for title, group in groups.items()])
    print_row("---", ["---"] * len(groups))
    for name, found in answers.items():
        right = {q: bool(q.answers & set(hits)) for q, hits in zip(questions, found, strict=True)}
        print_row(name, [f"{mean(right[q] for q in group):.3f}" for group in groups.values()])


def print_row(title, cells):
    print(f"| {title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
