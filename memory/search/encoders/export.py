"""Export a sentence-transformers model to ONNX: `python -m <this module> SOURCE TARGET [ADAPTER]`.

The 8-bit export is kept if it agrees with the original, else the 32-bit one. If neither does,
TARGET gets no graph, and the model runs in sentence-transformers. With ADAPTER, queries get a
second graph that has it merged in.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import torch
from onnx import TensorProto
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer

from memory.search.encoders.adapters import merge_adapter
from memory.search.encoders.modern_bert import level_outliers, write_fused, write_vocabulary
from memory.search.encoders.reference import ReferenceEncoder
from memory.search.encoders.runtime import (
    GRAPH_FILE,
    PROMPTS_FILE,
    QUERY_GRAPH_FILE,
    TOKENIZER_FILE,
    WORD_VECTORS_FILE,
    OnnxEncoder,
)

_FULL_PRECISION = "float32.onnx"
LEAST_AGREEMENT = 0.98
# Of several lengths, because tracing can freeze the length of its example into the graph.
PROBES = (
    "Disk full",
    "Checkout returns HTTP 502 after the 14:05 deploy; ECONNRESET in the gateway's log.",
    "The nightly job holds a lock on the orders table, and requests queue up behind it. " * 24,
)
# What a model's inner values are measured on.
_SAMPLES = (
    "nobody can sign in",
    "Nightly backup failed\nThe target volume had no space left, and the job ended with exit 28.",
    "java.net.SocketTimeoutException: Read timed out at shop.Cart.price(Cart.java:41)",
    "We rolled back the release at 09:40. Errors stopped, and the queue drained within an hour.",
    "Der nächtliche Import hängt, weil die Tabelle gesperrt ist.",
    "Los clientes no pueden pagar desde el último despliegue.",
    "夜間バッチが失敗し、ディスクの空きがありません。",
    "После обновления сертификата сайт недоступен.",
)


class WholeModel(torch.nn.Module):
    """Tokens of one text in, pooled vector out."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        features = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
        vector: torch.Tensor = self.model(features)["sentence_embedding"]
        return vector


def export(reference: ReferenceEncoder, target: Path) -> None:
    expected = reference.encode(PROBES)
    (target / PROMPTS_FILE).write_text(json.dumps(reference.prompts), "utf-8")

    def agrees() -> bool:
        cosines = (OnnxEncoder(target).encode(PROBES) * expected).sum(axis=1)
        return bool(cosines.min() >= LEAST_AGREEMENT)

    is_modern_bert = reference.model[0].auto_model.config.model_type == "modernbert"
    for write in (_write_fused, _write_traced) if is_modern_bert else (_write_traced,):
        problem = "the export gives other vectors than the model"
        try:
            write(reference, target)
            if _keep_smallest(target, agrees):
                return
        except OSError:
            raise  # A full disk is no reason to settle for a slower graph.
        except Exception as error:
            problem = str(error)
    raise ValueError(problem)


def _write_fused(reference: ReferenceEncoder, target: Path) -> None:
    level_outliers(reference.model, _SAMPLES)
    write_vocabulary(reference.model[0].auto_model, reference.folder, target)
    write_fused(reference.model, target / _FULL_PRECISION)


def _write_traced(reference: ReferenceEncoder, target: Path) -> None:
    model = reference.model
    (target / WORD_VECTORS_FILE).unlink(missing_ok=True)
    tokenizer = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(model.max_seq_length)
    tokenizer.save(str(target / TOKENIZER_FILE))
    model[0].auto_model.set_attn_implementation("eager")
    torch.onnx.export(
        WholeModel(model).eval(),
        (torch.tensor([model.tokenizer.encode(PROBES[1])]),),
        str(target / _FULL_PRECISION),
        input_names=["input_ids"],
        dynamic_axes={"input_ids": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )


def _keep_smallest(target: Path, agrees: Callable[[], bool]) -> bool:
    """Leave the 8-bit graph if it agrees, else the 32-bit one. Whether the one left agrees."""
    graph, full_precision = target / GRAPH_FILE, target / _FULL_PRECISION
    # Without `reduce_range`, sums overflow on x86 processors that lack VNNI.
    quantize_dynamic(
        full_precision,
        graph,
        op_types_to_quantize=["MatMul"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
        # ONNX cannot infer what a fused operator gives.
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )
    if agrees():
        full_precision.unlink()
        return True
    full_precision.replace(graph)
    return agrees()


def main(source: Path, target: Path, adapter: Path | None = None) -> None:
    reference = ReferenceEncoder(source)
    try:
        if adapter:
            adapted = ReferenceEncoder(source)
            merge_adapter(adapted.model[0].auto_model, adapter)
            export(adapted, target)
            queries = (target / GRAPH_FILE).rename(target / "set-aside.onnx")
        export(reference, target)
        if adapter:
            queries.rename(target / QUERY_GRAPH_FILE)
    except OSError:
        raise  # A full disk says nothing about the model: try again next time.
    except Exception as error:  # An unusual architecture can fail anywhere in the exporter.
        for file in target.iterdir():
            file.unlink()
        (target / "not-exported.txt").write_text(f"{error}\n", "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
