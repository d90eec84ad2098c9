"""Runs the encoder with our adapter merged into it, and our head on its states."""

import threading
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from incidents.extract.roles.tokens import headings_of, traits_of, windows_of
from incidents.extract.sentences import Sentence
from memory.search.encoders.base import ModelUnavailable, Vectors
from memory.search.encoders.files import export_folder, export_once
from memory.search.encoders.runtime import GRAPH_FILE, Vocabulary, open_session

# The adapter and the head were fitted to this encoder, and mean nothing on another.
ENCODER = "ibm-granite/granite-embedding-97m-multilingual-r2"
LAYERS = (4, 6, 8)
HEAD_FILE = Path(__file__).with_name("head.onnx")
ADAPTER_FILE = Path(__file__).with_name("adapter.npz")

_loading = threading.Lock()


class ClauseEncoder:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / GRAPH_FILE, threads=2)
        self._vocabulary = Vocabulary(folder)

    def encode(self, text: str, sentences: Sequence[Sentence]) -> Vectors:
        """For each clause and layer, the mean state of its tokens, read among their neighbours."""
        rows = []
        for window in windows_of(self._vocabulary.tokenizer, text, sentences):
            states = np.concatenate(self._session.run(None, self._vocabulary.inputs(window.tokens)))
            states /= np.linalg.norm(states, axis=-1, keepdims=True)
            rows += [states[:, start:end].mean(axis=1) for start, end in window.clauses]
        return np.array(rows)


class RoleModel:
    def __init__(self, encoder: ClauseEncoder, head: Path = HEAD_FILE) -> None:
        self._encoder, self._head = encoder, open_session(head)

    def chances(self, text: str, sentences: Sequence[Sentence]) -> NDArray[np.float32]:
        """A row for each clause, and a column for each `Role`."""
        given = {
            "states": self._encoder.encode(text, sentences),
            "traits": traits_of(sentences),
            "headings": headings_of(sentences),
        }
        return np.asarray(self._head.run(None, given)[0])


def encoder_folder(name: str) -> Path:
    """It exists once the encoder has been prepared."""
    return export_folder(name, _adapter_checksum(), purpose="roles")


@cache
def _adapter_checksum() -> int:
    """The adapter is merged into the export, so new weights need a new one."""
    return zlib.crc32(ADAPTER_FILE.read_bytes())


def prepare_encoder(name: str = ENCODER) -> Path:
    """Download and export the encoder, the first time only. `name` may be a folder with a copy."""
    folder = encoder_folder(name)
    arguments = [str(ADAPTER_FILE), *map(str, LAYERS)]
    export_once(name, folder, "memory.search.encoders.export_states", arguments)
    return folder


def load_model(name: str = ENCODER, *, prepare: bool = True) -> RoleModel:
    """A web request passes `prepare=False`, since downloading takes a while."""
    if prepare:
        prepare_encoder(name)
    elif not encoder_folder(name).is_dir():
        raise ModelUnavailable(f"The model {name} has not been downloaded yet.")
    with _loading:
        return _load(encoder_folder(name))


@cache
def _load(folder: Path) -> RoleModel:
    try:
        return RoleModel(ClauseEncoder(folder))
    except Exception as error:  # The runtimes share no narrower base class.
        raise ModelUnavailable(f"The model in {folder} could not be loaded: {error}") from error
