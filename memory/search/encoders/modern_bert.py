"""A ModernBERT model as a graph of ONNX Runtime's fused operators.

Tracing it gives several times as many operators, and for a short text the small ones cost nearly as
much as the arithmetic. A variant that this does not describe fails the export's check of vectors.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer

from memory.search.encoders.runtime import TOKENIZER_FILE, WORD_VECTORS_FILE

_FUSED = "com.microsoft"
_OUT_OF_SIGHT = -1e9


class _Graph:
    """Operators take names of earlier results, or arrays, which become constants."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, name := f"c{len(self.constants)}"))
        return name

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self._add(operator, inputs, 1, attributes)[0]

    def split(self, whole: str, parts: int) -> list[str]:
        return self._add("Split", (whole,), parts, {"axis": -1})

    def linear(self, states: str, layer: Any) -> str:
        product = self.add("MatMul", states, layer.weight.T)
        return product if layer.bias is None else self.add("Add", product, layer.bias)

    def norm(self, states: str, layer: Any) -> str:
        if isinstance(layer, torch.nn.Identity):
            return states
        weights = [each for each in (layer.weight, layer.bias) if each is not None]
        return self.add("LayerNormalization", states, *weights, epsilon=layer.eps)

    def _add(self, operator: str, inputs: Any, count: int, attributes: Any) -> list[str]:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        outputs = [f"r{len(self.nodes)}_{place}" for place in range(count)]
        self.nodes.append(helper.make_node(operator, names, outputs, outputs[0], **attributes))
        return outputs


def write_fused(model: Any, target: Path) -> None:
    """Word vectors in; out, the first token's state, which `model` must take as the vector."""
    bert, graph = model[0].auto_model, _Graph()
    *_, states = _add_layers(graph, bert, "words", model.max_seq_length)
    vector = graph.norm(graph.add("Gather", states, 0, axis=1), bert.final_norm)
    _save(graph, bert, {vector: [1, bert.config.hidden_size]}, target)


def write_states(bert: Any, layers: Sequence[int], most_tokens: int, target: Path) -> None:
    """Word vectors in; out, every token's state after each of these layers, counted from 1."""
    graph, shape = _Graph(), [1, "tokens", bert.config.hidden_size]
    states = list(islice(_add_layers(graph, bert, "words", most_tokens), max(layers)))
    _save(graph, bert, {states[layer - 1]: shape for layer in layers}, target)


def write_vocabulary(bert: Any, source: Path, folder: Path) -> None:
    """What a `Vocabulary` reads."""
    tokenizer = Tokenizer.from_file(str(source / TOKENIZER_FILE))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / TOKENIZER_FILE))
    np.save(folder / WORD_VECTORS_FILE, bert.get_input_embeddings().weight.detach().half().numpy())


@torch.no_grad()
def level_outliers(model: Any, texts: Sequence[str]) -> None:
    """Rescale weights so that the model computes the same, and still does so in 8 bits.

    A few channels of the feed-forward layers reach a thousand times the others, which would then
    be rounded to nothing. Half of that excess, on a log scale, moves into the next weights.
    """
    blocks = [layer.mlp for layer in model[0].auto_model.layers]
    peaks = {block.Wo: torch.zeros(block.Wo.in_features) for block in blocks}

    def note(layer: Any, given: tuple[torch.Tensor]) -> None:
        peaks[layer] = peaks[layer].maximum(given[0].abs().flatten(end_dim=-2).amax(dim=0))

    hooks = [block.Wo.register_forward_pre_hook(note) for block in blocks]
    model.encode(list(texts), batch_size=1, show_progress_bar=False)
    for block, hook in zip(blocks, hooks, strict=True):
        hook.remove()
        excess = (peaks[block.Wo] / peaks[block.Wo].median()).clamp(min=1).sqrt()
        block.Wo.weight *= excess
        gate = slice(len(excess), None)
        block.Wi.weight[gate] /= excess[:, None]
        if block.Wi.bias is not None:
            block.Wi.bias[gate] /= excess


def _add_layers(graph: _Graph, bert: Any, words: str, most_tokens: int) -> Iterator[str]:
    fused = {"domain": _FUSED, "num_heads": bert.config.num_attention_heads}
    places = torch.arange(most_tokens)
    rotations = {
        kind: _rotation(graph, bert, kind, places) for kind in sorted(set(bert.config.layer_types))
    }
    window = _window(graph, words, places, bert.config.sliding_window)

    states = graph.norm(words, bert.embeddings.norm)
    for layer in bert.layers:
        kind = layer.attention_type
        *turned, values = graph.split(
            graph.linear(graph.norm(states, layer.attn_norm), layer.attn.Wqkv), 3
        )
        turned = [graph.add("RotaryEmbedding", x, *rotations[kind], **fused) for x in turned]
        limits = ("", "", window) if kind == "sliding_attention" else ()
        attended = graph.add("MultiHeadAttention", *turned, values, *limits, **fused)
        states = graph.add("Add", states, graph.linear(attended, layer.attn.Wo))

        inner, gate = graph.split(graph.linear(graph.norm(states, layer.mlp_norm), layer.mlp.Wi), 2)
        gated = graph.add("Mul", _activated(graph, inner, bert.config.hidden_activation), gate)
        states = graph.add("Add", states, graph.linear(gated, layer.mlp.Wo))
        yield states


def _activated(graph: _Graph, states: str, function: str) -> str:
    if function == "silu":
        return graph.add("QuickGelu", states, alpha=1.0, domain=_FUSED)  # x * sigmoid(alpha * x)
    return graph.add("Gelu", states, domain=_FUSED)


def _rotation(graph: _Graph, bert: Any, kind: str, places: torch.Tensor) -> list[str]:
    """The first position, and each position's cosines and sines, which the model holds twice."""
    tables = bert.rotary_emb(torch.zeros(1), places[None], kind)
    halves = [table[0].chunk(2, dim=-1)[0] for table in tables]
    return [graph.constant(each) for each in ([0], *halves)]


def _window(graph: _Graph, words: str, places: torch.Tensor, reach: int) -> str:
    """Added to attention scores, it hides the tokens that are further away than `reach`."""
    hidden = ((places[:, None] - places).abs() > reach) * _OUT_OF_SIGHT
    length = graph.add("Shape", words, start=1, end=2)
    return graph.add(
        "Slice", hidden[None, None], [0, 0], graph.add("Concat", length, length, axis=0), [2, 3]
    )


def _save(graph: _Graph, bert: Any, shapes: dict[str, list[Any]], target: Path) -> None:
    width = bert.config.hidden_size
    given = helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "tokens", width])
    results = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name, shape in shapes.items()
    ]
    whole = helper.make_graph(graph.nodes, "modern_bert", [given], results, graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    onnx.save(helper.make_model(whole, opset_imports=versions, ir_version=8), str(target))
