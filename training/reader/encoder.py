"""The encoder in training: lower layers as published, and low-rank changes to the upper ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from incidents.extract.roles.model import ENCODER, LAYERS
from incidents.extract.roles.tokens import MOST_IN_WINDOW
from memory.search.encoders.files import model_folder
from memory.search.encoders.runtime import TOKENIZER_FILE

RANK = 16
_CHANGED = ("attn.Wqkv", "attn.Wo", "mlp.Wi", "mlp.Wo")


class Published:
    def __init__(self) -> None:
        folder = model_folder(ENCODER)
        self.bert = AutoModel.from_pretrained(folder, dtype=torch.float32).requires_grad_(False)
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        places = torch.arange(2 * MOST_IN_WINDOW)
        self._rotations = {
            kind: self.bert.rotary_emb(torch.zeros(1), places[None], kind)
            for kind in set(self.bert.config.layer_types)
        }
        self._is_near = (places[:, None] - places).abs() <= self.bert.config.sliding_window

    def lower_states(self, windows: Sequence[list[int]]) -> Tensor:
        """The windows' tokens, end to end, after the layers that training leaves alone."""
        states = self.bert.embeddings(torch.tensor([[t for each in windows for t in each]]))[0]
        for number in range(LAYERS[0]):
            states = self.run_layer(number, states, [len(each) for each in windows], None)
        return states

    def run_layer(self, number: int, states: Tensor, lengths: list[int], changes: Any) -> Tensor:
        """As the library does, but on windows laid end to end: padding would double the work."""
        layer = self.bert.layers[number]

        def linear(name: str, values: Tensor) -> Tensor:
            plain = layer.get_submodule(name)(values)
            return plain + changes[_CHANGED.index(name)](values) if changes else plain

        heads = self.bert.config.num_attention_heads
        projected = linear("attn.Wqkv", layer.attn_norm(states)).unflatten(1, (3, heads, -1))
        attended = [self._attend(each, layer.attention_type) for each in projected.split(lengths)]
        states = states + linear("attn.Wo", torch.cat(attended))
        inner, gate = linear("mlp.Wi", layer.mlp_norm(states)).chunk(2, -1)
        return states + linear("mlp.Wo", layer.mlp.act(inner) * gate)

    def _attend(self, projected: Tensor, kind: str) -> Tensor:
        length = len(projected)
        cosines, sines = (table[:, :length] for table in self._rotations[kind])
        *turned, values = projected.permute(1, 2, 0, 3)[:, None]
        for place, each in enumerate(turned):
            first, second = each.chunk(2, -1)
            turned[place] = each * cosines + torch.cat([-second, first], -1) * sines
        sight = self._is_near[:length, :length] if kind == "sliding_attention" else None
        attended = functional.scaled_dot_product_attention(*turned, values, attn_mask=sight)
        return attended[0].transpose(0, 1).flatten(1)


def _low_rank(linear: nn.Linear) -> nn.Sequential:
    down = nn.Linear(linear.in_features, RANK, bias=False)
    up = nn.Linear(RANK, linear.out_features, bias=False)
    nn.init.normal_(down.weight, std=linear.in_features**-0.5)
    nn.init.zeros_(up.weight)
    return nn.Sequential(down, up)


class Adapter(nn.Module):
    def __init__(self, published: Published) -> None:
        super().__init__()
        self._published, self._numbers = published, range(LAYERS[0], LAYERS[-1])
        self.layers = nn.ModuleList(
            nn.ModuleList(_low_rank(layer.get_submodule(name)) for name in _CHANGED)
            for layer in published.bert.layers[LAYERS[0] : LAYERS[-1]]
        )

    def forward(self, states: Tensor, lengths: list[int]) -> Tensor:
        """From the lower states, each token's unit state at each layer that the head reads."""
        kept = [states]
        for number, changes in zip(self._numbers, self.layers, strict=True):
            states = self._published.run_layer(number, states, lengths, changes)
            kept += [states] if number + 1 in LAYERS else []
        return functional.normalize(torch.stack(kept, 1), dim=-1)

    def save(self, target: Path) -> None:
        factors = {
            f"layers.{number}.{name}/{side}": factor.weight.detach().half().numpy()
            for number, changes in zip(self._numbers, self.layers, strict=True)
            for name, change in zip(_CHANGED, changes, strict=True)
            for side, factor in zip(("down", "up"), change, strict=True)
        }
        np.savez(target, **factors)
