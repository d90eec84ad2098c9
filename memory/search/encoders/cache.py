"""One copy of each model in a process."""

import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory.search.encoders.base import Encoder, ModelUnavailable, Vectors, unit_length
from memory.search.encoders.files import export_folder, export_once, model_folder
from memory.search.encoders.runtime import GRAPH_FILE, OnnxEncoder

EXPORT_VERSION = 2

_loaded: dict[str, Encoder] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class JointEncoder:
    """Several models side by side in one vector, whose cosine is the mean of theirs."""

    parts: tuple[Encoder, ...]

    def encode(self, texts: Sequence[str]) -> Vectors:
        return unit_length(np.hstack([part.encode(texts) for part in self.parts]))

    def encode_query(self, text: str) -> Vectors:
        return unit_length(np.hstack([part.encode_query(text) for part in self.parts]))


def load_encoder(name: str, *, prepare: bool = True) -> Encoder:
    """The encoder for a hub name or folder, or for several of them joined by commas.

    Downloading and exporting take a while, so a web request passes `prepare=False` and gets
    `ModelUnavailable` until another process has done that.
    """
    parts = tuple(_load_one(part.strip(), prepare) for part in name.split(","))
    return parts[0] if len(parts) == 1 else JointEncoder(parts)


def _load_one(name: str, prepare: bool) -> Encoder:
    if encoder := _loaded.get(name):
        return encoder
    folder = export_folder(name, EXPORT_VERSION)
    if prepare:
        export_once(name, folder, "memory.search.encoders.export")
    elif not folder.is_dir():
        raise ModelUnavailable(f"The model {name} has not been downloaded yet.")
    with _loading:
        if name not in _loaded:
            exported = (folder / GRAPH_FILE).exists()
            try:
                _loaded[name] = OnnxEncoder(folder) if exported else _load_reference(name)
            except Exception as error:  # The runtimes share no narrower base class.
                if exported and prepare:
                    # It ran when it was made, so it has been damaged. The next try makes it again.
                    shutil.rmtree(folder, ignore_errors=True)
                raise ModelUnavailable(f"The model {name} could not be loaded: {error}") from error
        return _loaded[name]


def _load_reference(name: str) -> Encoder:
    from memory.search.encoders.reference import ReferenceEncoder  # Imports torch.

    return ReferenceEncoder(model_folder(name))
