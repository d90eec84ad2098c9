"""The head: it reads a text's clauses in order, both ways, and gives each its roles."""

from pathlib import Path

import torch
from torch import Tensor, nn

from incidents.extract.roles.tokens import TRAITS
from incidents.extract.roles.vocabulary import Role

WIDTH = 128


class Head(nn.Module):
    def __init__(self, mean: Tensor, spread: Tensor) -> None:
        """`mean` and `spread` are those of the training clauses' states."""
        super().__init__()
        self.register_buffer("mean", mean)
        self.register_buffer("spread", spread)
        self.clause = nn.Sequential(nn.Dropout(0.3), nn.Linear(mean.numel(), WIDTH), nn.GELU())
        self.mix = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * WIDTH + TRAITS, WIDTH), nn.GELU())
        self.forwards = nn.GRU(WIDTH, WIDTH // 2, batch_first=True)
        self.backwards = nn.GRU(WIDTH, WIDTH // 2, batch_first=True)
        self.roles = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * WIDTH, len(Role)))

    def forward(self, states: Tensor, traits: Tensor, headings: Tensor, mirror: Tensor) -> Tensor:
        """Logits for a padded batch. `mirror` reverses each text and leaves its padding last."""
        own = self.clause(((states - self.mean) / self.spread).flatten(2))
        above = _rows(torch.cat([torch.zeros_like(own[:, :1]), own], 1), headings)
        mixed = self.mix(torch.cat([own, above, traits], -1))
        before, after = self.forwards(mixed)[0], self.backwards(_rows(mixed, mirror))[0]
        return self.roles(torch.cat([own, before, _rows(after, mirror)], -1))


def _rows(values: Tensor, places: Tensor) -> Tensor:
    return values.gather(1, places[..., None].expand(-1, -1, values.shape[-1]))


class Committee(nn.Module):
    """Heads that started differently, for one text. Their mean is steadier than any one of them."""

    def __init__(self, heads: int, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.heads = nn.ModuleList(Head(mean, spread) for _ in range(heads))

    def forward(self, states: Tensor, traits: Tensor, headings: Tensor) -> Tensor:
        mirror = torch.arange(states.shape[0]).flip(0)
        batch = [each[None] for each in (states, traits, headings, mirror)]
        return torch.stack([head(*batch)[0].sigmoid() for head in self.heads]).mean(0)

    def save(self, example: tuple[Tensor, Tensor, Tensor], target: Path) -> None:
        names = ["states", "traits", "headings"]
        axes = {name: {0: "clauses"} for name in names}
        torch.onnx.export(
            self.eval(), example, str(target), input_names=names, dynamic_axes=axes, dynamo=False
        )
