"""Fits the regression that weighs the model's view and the rules'."""

from collections.abc import Sequence

import torch

from memory.review.judge.comparison import Comparison
from memory.review.judge.inference import Infer
from memory.review.judge.weighing import Chances, Weights, features_of
from training.judge.pairs import Pair

_OUTCOMES = ["neither", *Chances._fields]
_PENALTY = 0.25


def fit_weights(pairs: Sequence[Pair], infer: Infer) -> Weights:
    """`pairs` must be new to the model, or it would be trusted too much."""
    rows = [features_of(Comparison(pair.first, pair.second), infer) for pair in pairs]
    features = torch.tensor([[float(value) for value in row.values()] for row in rows])
    wanted = torch.tensor([_OUTCOMES.index(pair.label) for pair in pairs])
    weights = torch.zeros(features.shape[1], len(Chances._fields), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = torch.nn.functional.pad(features @ weights, (1, 0))
        total = torch.nn.functional.cross_entropy(logits, wanted, reduction="sum")
        total += _PENALTY * weights.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return {
        outcome: {name: round(weight, 3) for name, weight in zip(rows[0], column, strict=True)}
        for outcome, column in zip(Chances._fields, weights.T.tolist(), strict=True)
    }
