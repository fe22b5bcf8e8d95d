"""The peers' answers. Runs in an environment of its own, and imports nothing of ours.

Usage: peers.py TASK.json ANSWERS.json
"""

import json
import os
import sys
import tempfile
from pathlib import Path

os.environ.update(MEM0_TELEMETRY="False", ANONYMIZED_TELEMETRY="False", ORT_DISABLE_TELEMETRY="1")


def bm25(texts, questions, depth):
    """bm25s with its defaults, its English stop words and the same stemmer as ours."""
    import bm25s
    import Stemmer

    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, **options), show_progress=False)
    found, scores = index.retrieve(
        bm25s.tokenize(questions, **options), k=depth, show_progress=False
    )
    return [row[score > 0].tolist() for row, score in zip(found, scores, strict=True)]


def open_mem0(model, folder, provider, **store):
    """mem0's hybrid search with `infer=False`, fastembed and our model.

    Its optional spaCy stage (lemmas and entities) is not installed.
    """
    os.environ["MEM0_DIR"] = str(folder)
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from mem0 import Memory

    TextEmbedding.add_custom_model(
        model, PoolingType.MEAN, True, ModelSource(hf=model), 384, "onnx/model.onnx"
    )
    store["embedding_model_dims"] = 384
    return Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": model}},
            "vector_store": {"provider": provider, "config": store},
            "llm": {"provider": "openai", "config": {"api_key": "never used"}},
        }
    )


def mem0(texts, questions, depth, model, folder):
    from bm25s.stopwords import STOPWORDS_EN_PLUS
    from fastembed import SparseTextEmbedding

    memory = open_mem0(model, folder, "qdrant", path=str(folder / "qdrant"))
    # Where it cannot download a list of stop words, mem0 silently drops its keyword half.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(folder), stopwords=set(STOPWORDS_EN_PLUS)
    )
    for at, text in enumerate(texts):
        memory.add(text, user_id="team", infer=False, metadata={"at": at})
    replies = [memory.search(text, filters={"user_id": "team"}, top_k=depth) for text in questions]
    memory.vector_store.client.close()
    return [[found["metadata"]["at"] for found in reply["results"]] for reply in replies]


if __name__ == "__main__":
    task = json.loads(Path(sys.argv[1]).read_text())
    model = task.pop("model")
    with tempfile.TemporaryDirectory() as scratch:
        answers = {
            "BM25 (bm25s)": bm25(**task),
            "mem0": mem0(**task, model=model, folder=Path(scratch)),
        }
    Path(sys.argv[2]).write_text(json.dumps(answers))
