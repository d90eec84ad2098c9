"""Running an exported model with ONNX Runtime."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from memory.search.encoders.base import Vectors, unit_length

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
PROMPTS_FILE = "prompts.json"
WORD_VECTORS_FILE = "words.npy"

_keeps_spinning = False


def favour_latency() -> None:
    """Models loaded from now on keep their threads spinning between operators.

    That suits a process whose caller waits. In the worker it would take time from requests.
    """
    global _keeps_spinning
    _keeps_spinning = True


def open_session(graph: Path, threads: int = 1) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(threads, os.cpu_count() or 1)
    options.log_severity_level = 3
    options.add_session_config_entry(
        "session.intra_op.allow_spinning", "1" if _keeps_spinning else "0"
    )
    # Threads would otherwise go on spinning after a run, on the cores that PostgreSQL needs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


class OnnxEncoder:
    """The tuned path.

    Texts run one at a time. On a CPU that is as fast as a padded batch, and with 8-bit
    arithmetic it keeps a text's vector from depending on the others in its batch.
    """

    def __init__(self, folder: Path, threads: int = 2) -> None:
        self._session = open_session(folder / GRAPH_FILE, threads)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._prompts: dict[str, str] = json.loads((folder / PROMPTS_FILE).read_text("utf-8"))

    def encode(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._run(self._prompts["document"] + text) for text in texts])

    def encode_query(self, text: str) -> Vectors:
        return self._run(self._prompts["query"] + text)

    def _run(self, text: str) -> Vectors:
        tokens = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        return unit_length(self._session.run(None, {"input_ids": tokens})[0][0])
