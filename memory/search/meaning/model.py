"""A sentence-embedding model, run in this process by onnxruntime."""

import hashlib
import os
from pathlib import Path

SETTING = "CORRIGENDA_SEARCH_MODEL"
# In order of preference.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER = ("tokenizer.json",)
MOST_TOKENS = 256
# To a model that does not know a script, all texts in that script look alike.
MOST_UNKNOWN = 0.15


class Unavailable(Exception):
    """Search by meaning was asked for and cannot run. The message says what to do."""


class Model:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or a repository on the Hugging Face Hub."""
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            import onnxruntime
            import tokenizers

            weights, tokenizer = _locate(name, WEIGHTS), _locate(name, TOKENIZER)
        except ImportError as error:
            raise Unavailable(f"{error.name} is missing. Install corrigenda[semantic].") from None
        with weights.open("rb") as stream:
            self.fingerprint = int.from_bytes(hashlib.file_digest(stream, "sha256").digest()[:6])
        options = onnxruntime.SessionOptions()
        # Requests already run side by side, and spare threads would spin between them.
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._inputs = [expected.name for expected in self._session.get_inputs()]
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(MOST_TOKENS)
            self.dimensions = len(self._run(self._tokenizer.encode("A first sentence.").ids))
        except Exception as error:  # Neither library has a base class for its errors.
            raise Unavailable(f"{name} is not a sentence-embedding model: {error}") from None
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}

    def embed(self, text: str) -> list[float] | None:
        """A vector of length 1, or None for a text that the model cannot read.

        One text at a time: in a batch, a quantised model lets the texts affect each other.
        """
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        if sum(token in self._unknown for token in tokens) > MOST_UNKNOWN * len(tokens):
            return None
        return self._run(tokens)

    def _run(self, tokens: list[int]) -> list[float]:
        import numpy

        ids = numpy.array([tokens], dtype=numpy.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        mean = output.mean(axis=0) if output.ndim == 2 else output
        return list((mean / numpy.linalg.norm(mean)).tolist())


def _locate(name: str, choices: tuple[str, ...]) -> Path:
    folder = Path(name).expanduser()
    if folder.is_dir():
        found = next((folder / choice for choice in choices if (folder / choice).is_file()), None)
    else:
        found = _from_hub(name, choices)
    if found is None:
        raise Unavailable(
            f"{name} is not a folder, or a reachable Hugging Face repository, "
            f"with {' or '.join(choices)}."
        )
    return found


def _from_hub(name: str, choices: tuple[str, ...]) -> Path | None:
    """Once the files are in the Hub's cache, starting needs no network."""
    from huggingface_hub import errors, hf_hub_download

    for cached in (True, False):
        for choice in choices:
            try:
                return Path(hf_hub_download(name, choice, local_files_only=cached))
            except (errors.EntryNotFoundError, OSError, ValueError):
                continue
    return None
