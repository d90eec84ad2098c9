"""The chances that two statements repeat or contradict each other: the model's view and the
rules', weighed by a regression. `python -m training.judge` fits it.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory.review.judge.comparison import Comparison
from memory.review.judge.inference import Infer, Inference, is_adapted, load_model

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# Most neighbours are plainly neither, and then the other direction adds nothing.
_PLAINLY_NEITHER = 0.06

# For each outcome but "neither", the weight of each feature.
Weights = dict[str, dict[str, float]]


class Chances(NamedTuple):
    duplicate: float
    contradiction: float


def features_of(pair: Comparison, infer: Infer) -> dict[str, float]:
    first, second = pair.texts
    ways = [infer(first, second)]
    if sum(ways[0]) > _PLAINLY_NEITHER:
        ways.append(infer(second, first))
    entailed, denied = zip(*map(log_odds, ways), strict=True)
    return pair.traits() | {
        "constant": 1,
        "entailed, least": min(entailed),
        "entailed, most": max(entailed),
        "denied, least": min(denied),
        "denied, most": max(denied),
    }


def log_odds(inference: Inference) -> list[float]:
    """Of entailment and of contradiction, against neutral."""
    neutral = max(1 - sum(inference), 0)
    return [math.log((chance + 1e-3) / (neutral + 1e-3)) for chance in inference]


@dataclass(frozen=True)
class Judge:
    infer: Infer
    weights: Weights

    def chances(self, pair: Comparison) -> Chances:
        if pair.first.text.casefold() == pair.second.text.casefold():
            return Chances(1, 0)
        features = features_of(pair, self.infer)
        odds = [
            math.exp(sum(weight * features[name] for name, weight in self.weights[each].items()))
            for each in Chances._fields
        ]
        duplicate, contradiction = (each / (1 + sum(odds)) for each in odds)
        if pair.cannot_be_the_same:
            return Chances(0, contradiction + duplicate)
        return Chances(duplicate, contradiction)


@cache
def weights_for(model: str) -> Weights:
    """A model without our adapter calls most look-alikes a contradiction, so it counts for less."""
    fitted: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return fitted["adapted" if is_adapted(model) else "published"]


def load_judge(model: str) -> Judge:
    return Judge(load_model(model), weights_for(model))
