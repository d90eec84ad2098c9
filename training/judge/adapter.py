"""Fits low-rank changes to the inference model's layers.

It learns to call a duplicate entailment, and two facts that both hold neutral.
"""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from memory.review.judge.inference import ADAPTED_MODEL
from memory.search.encoders.files import model_folder
from training.judge.pairs import Pair

RANK = 16
BATCH = 16
_CHANGED = re.compile(r".*layer\..*(?:dense|query_proj|value_proj)|pooler.dense")
_CLASSES = {"duplicate": "entailment", "contradiction": "contradiction", "neither": "neutral"}


class LowRank(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.down = nn.Parameter(torch.randn(RANK, linear.in_features) * linear.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, RANK))

    def forward(self, values: Tensor) -> Tensor:
        return self.linear(values) + values @ self.down.T.bfloat16() @ self.up.T.bfloat16()


def fit_adapter(pairs: Sequence[Pair], target: Path, start: Path | None = None) -> None:
    """One pass, from nothing or from an adapter. `pairs` are worded as the model will see them."""
    torch.manual_seed(0)
    folder = model_folder(ADAPTED_MODEL)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder).requires_grad_(False).eval()
    model.bfloat16()
    distances = model.deberta.encoder.rel_embeddings.weight.data
    changes = {n: LowRank(part) for n, part in model.named_modules() if _CHANGED.fullmatch(n)}
    for name, change in changes.items():
        model.set_submodule(name, change)
    if start:
        for key, factor in np.load(start).items():
            model.get_parameter(key.replace("/", ".")).data = torch.from_numpy(factor).float()
    tuned = [each for each in model.parameters() if each.requires_grad]
    batches = _batches(pairs)
    optimiser = torch.optim.AdamW(tuned, weight_decay=0.05)
    peak = 3e-4 if start else 6e-4
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, peak, total_steps=len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    losses = []
    for step, batch in enumerate(batches, 1):
        texts = [(pair.first, pair.second) for pair in batch]
        wanted = torch.tensor([model.config.label2id[_CLASSES[pair.label]] for pair in batch])
        tokens = tokenizer(texts, padding=True, return_tensors="pt")
        _narrow(model.deberta.encoder, distances, tokens.input_ids.shape[1])
        logits = model(**tokens).logits.float()
        loss = nn.functional.cross_entropy(logits, wanted, label_smoothing=0.02)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(tuned, 1.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 25 == 0:
            print(f"step {step} of {len(batches)}: loss {np.mean(losses[-25:]):.2f}", flush=True)
    save_factors(changes, target)


def save_factors(changes: dict[str, LowRank], target: Path) -> None:
    factors = {
        f"{name}/{side}": getattr(change, side).detach().half().numpy()
        for name, change in changes.items()
        for side in ("down", "up")
    }
    np.savez(target, **factors)


def _narrow(encoder: Any, distances: Tensor, tokens: int) -> None:
    """DeBERTa projects a vector for every distance in every layer, though few occur in a pair."""
    middle = len(distances) // 2
    span = min(tokens, middle)
    encoder.rel_embeddings.weight.data = distances[middle - span : middle + span]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = span


def _batches(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Of about equal length, so that little is padding."""
    chance = random.Random(0)
    ordered = sorted(pairs, key=lambda p: len(p.first + p.second) * chance.uniform(0.95, 1.05))
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return chance.sample(batches, len(batches))
