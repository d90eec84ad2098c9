"""Export an inference model to ONNX: `python -m <this module> SOURCE TARGET [ADAPTER]`."""

import json
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from memory.review.judge.inference import LABELS_FILE, ExportedModel, Inference
from memory.search.encoders.adapters import merge_adapter
from memory.search.encoders.runtime import GRAPH_FILE, TOKENIZER_FILE, WORD_VECTORS_FILE

T = TypeVar("T")

MAX_TOKENS = 256
MOST_DISAGREEMENT = 0.1
# Of several lengths, because tracing can freeze the length of its example into the graph.
PROBES = (
    ("The nightly job holds a lock on the orders table.", "The orders table gets locked."),
    ("The disk is full.", "The disk is empty."),
    ("Requests queue up behind the nightly job, which holds a lock. " * 6, "The cache is cold."),
)


class FromWordVectors(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, words: torch.Tensor, segments: torch.Tensor) -> torch.Tensor:
        # Models with one segment, or none, take no segment ids.
        segmented = getattr(self.model.config, "type_vocab_size", 0) > 1
        extra = {"token_type_ids": segments} if segmented else {}
        return self.model(inputs_embeds=words, **extra).logits


def trace(source: Path, target: Path, graph: Path, *adapters: Path) -> list[Inference]:
    """Write the 32-bit graph and the files around it. Returns the original's answers to PROBES."""
    model = AutoModelForSequenceClassification.from_pretrained(source, attn_implementation="eager")
    for adapter in adapters:
        merge_adapter(model, adapter)
    labels = [model.config.id2label[index].lower() for index in range(model.config.num_labels)]
    if not {"entailment", "contradiction"} <= set(labels):
        raise SystemExit(f"its labels are {labels}, and must include entailment and contradiction")
    (target / LABELS_FILE).write_text(json.dumps(labels), "utf-8")

    tokenizer = Tokenizer.from_str(AutoTokenizer.from_pretrained(source).backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.save(str(target / TOKENIZER_FILE))

    words = model.get_input_embeddings().weight.detach().half()
    np.save(target / WORD_VECTORS_FILE, words.numpy())
    model.set_input_embeddings(torch.nn.Embedding(1, words.shape[1]))
    network = FromWordVectors(model.float()).eval().requires_grad_(False)

    examples = [
        (words[tokens.ids][None].float(), torch.tensor([tokens.type_ids]))
        for tokens in tokenizer.encode_batch(list(PROBES))
    ]
    torch.onnx.export(
        network,
        examples[0],
        str(graph),
        input_names=["words", "segments"],
        dynamic_axes={"words": {1: "tokens"}, "segments": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )
    answers = [network(*example)[0].softmax(-1).tolist() for example in examples]
    return [Inference(*(row[labels.index(name)] for name in Inference._fields)) for row in answers]


def fold_constants(graph: Path, folded: Path) -> None:
    """DeBERTa projects its position table in every layer of every call; do that once, here."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded)
    options.add_session_config_entry("session.disable_prepacking", "1")
    onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


def quantise(graph: Path, quantised: Path) -> None:
    """8 bits in small blocks: one scale for a whole tensor loses DeBERTa's outlying activations."""
    quantiser = MatMulNBitsQuantizer(
        str(graph), bits=8, block_size=32, is_symmetric=True, accuracy_level=4
    )
    quantiser.process()
    quantiser.model.save_model_to_file(str(quantised))


def apart(stage: Callable[..., T], *paths: Path) -> T:
    """Each stage holds copies of the weights, and only its process ending gives them back."""
    with ProcessPoolExecutor(max_workers=1) as process:
        return process.submit(stage, *paths).result()


def main(source: Path, target: Path, *adapters: Path) -> None:
    traced, folded = target / "traced.onnx", target / "folded.onnx"
    expected = apart(trace, source, target, traced, *adapters)
    apart(fold_constants, traced, folded)
    traced.unlink()
    apart(quantise, folded, target / GRAPH_FILE)
    folded.unlink()
    exported = ExportedModel(target)
    if not np.allclose([exported(*probe) for probe in PROBES], expected, atol=MOST_DISAGREEMENT):
        raise SystemExit("its export gives other answers than the model")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
