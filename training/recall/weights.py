"""Fits the weights of the score: a softmax over a query's candidates and "none of these"."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from memory.search.ranking import calibration
from memory.search.ranking.calibration import Signals
from memory.search.ranking.cues import cue_signals
from memory.search.ranking.fusion import strengths
from memory.search.ranking.signals import NOT_ENGLISH, Measured, in_other_language
from training.recall.cases import LOOK_ALIKE
from training.recall.trials import Trial

# Strength 0 is where this share of the queries without a precedent get none: of those in
# English, and of the rest. Most are hard, since the project holds incidents of the same family.
QUIET = {
    "one language": (0.87, 0.91),
    "across languages": (0.9, 0.91),
    "keywords alone": (0.95, 0.95),
}
# And with cues, this share of those that got none before.
STILL_QUIET = {"cue": (0.98,), "cue alone": (0.995,)}
# Strength 1 is where this share of the best matches are right, with look-alikes among the queries.
SURE = 0.995
# In log odds, so that a small or easy set cannot put the two marks side by side.
LEAST_SPAN = 7
# More of these must never lower a score.
_RISING = ("meaning", "wording", "strength")


@dataclass(frozen=True)
class Example:
    # One row for each candidate.
    signals: dict[str, np.ndarray]
    is_right: np.ndarray
    has_precedent: bool
    is_look_alike: bool


def fit_weights(trials: Iterable[Trial], taught: Iterable[Trial]) -> None:
    same, across = [], []
    for trial in trials:
        for case in trial.cases:
            query, found, texts = trial.library.search(case.query)
            is_across = in_other_language(query, found.evidence).mean() > 0.5
            signals = Measured(query, found.evidence, across=is_across).threads()
            (across if is_across else same).append(_example(signals, texts, case))
    names = list(same[0].signals)
    fitted = {
        "one language": _fit(same, names, QUIET["one language"]),
        "keywords alone": _fit(
            same, [name for name in names if "meaning" not in name], QUIET["keywords alone"]
        ),
    }
    # No fix is known on the strength of a translation unless it is as sure as any other.
    fitted["across languages"] = _fit(across, names, QUIET["across languages"])
    _save(fitted)
    _save(fitted | _fit_cues(taught))


def _fit_cues(taught: Iterable[Trial]) -> dict[str, dict[str, float]]:
    examples = []
    for trial in taught:
        for case in trial.cases:
            query, found, texts = trial.library.search(case.query)
            passages, _ = strengths(query, found.evidence)
            if found.cues and (case.relevant or passages.max() < 0):
                owners = found.evidence.thread[found.cues.covers.argmax(axis=1)]
                signals = cue_signals(query, found.evidence, found.cues, passages)
                examples.append(_example(signals, [texts[each] for each in owners], case))
    names = {"cue": list(examples[0].signals), "cue alone": ["meaning", "wording"]}
    return {each: _fit(examples, names[each], quiet) for each, quiet in STILL_QUIET.items()}


def _example(signals: Signals, texts: Sequence[int], case) -> Example:
    rows = {name: np.broadcast_to(values, len(texts)) for name, values in signals.items()}
    is_right = np.array([text in case.relevant for text in texts])
    return Example(rows, is_right, bool(case.relevant), case.kind == LOOK_ALIKE)


def _fit(examples: list[Example], names: list[str], quiet: Sequence[float]) -> dict[str, float]:
    widest = max(len(each.is_right) for each in examples)
    given = np.zeros((len(examples), widest, len(names) + 1))
    right, absent = np.zeros((2, len(examples), widest), np.bool_)
    for row, each in enumerate(examples):
        count = len(each.is_right)
        given[row, :count] = np.c_[*(each.signals[name] for name in names), np.ones(count)]
        right[row, :count], absent[row, count:] = each.is_right, True
    is_look_alike = np.array([each.is_look_alike for each in examples])
    has_precedent = np.array([each.has_precedent for each in examples])
    wanted = np.c_[right, ~right.any(axis=1)]

    def odds_of(weights: np.ndarray) -> np.ndarray:
        return np.where(absent, -np.inf, given @ weights)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.c_[odds_of(weights), np.zeros(len(examples))]
        chances = np.exp(odds - odds.max(axis=1, keepdims=True)) + 1e-30
        chances /= chances.sum(axis=1, keepdims=True)
        of_wanted = (chances * wanted).sum(axis=1, keepdims=True)
        slope = (chances - chances * wanted / of_wanted)[:, :-1] * ~is_look_alike[:, None]
        return -np.log(of_wanted[~is_look_alike]).sum(), np.einsum("qc,qcs->s", slope, given)

    bounds = [(0 if name.endswith(_RISING) else None, None) for name in [*names, ""]]
    weights = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    odds = odds_of(weights)
    top, is_top_right = odds.max(axis=1), right[np.arange(len(odds)), odds.argmax(axis=1)]
    is_allowance = np.array([name == NOT_ENGLISH for name in [*names, ""]])
    is_english, is_none = ~given[:, 0, is_allowance].any(axis=1), ~has_precedent & ~is_look_alike
    weak = np.quantile(top[is_none & is_english], quiet[0])
    if is_allowance.any():
        weights[is_allowance] += weak - np.quantile(top[is_none & ~is_english], quiet[1])
    # An allowance for other languages never makes a match sure.
    top = odds_of(np.where(is_allowance, weights.clip(max=0), weights)).max(axis=1)
    order = np.argsort(-top)
    precision = is_top_right[order].cumsum() / np.arange(1, len(order) + 1)
    strong = top[order][np.flatnonzero(precision >= SURE).max()]
    weights[-1] -= weak
    scaled = (weights / max(strong - weak, LEAST_SPAN)).round(4).tolist()
    return dict(zip([*names, "constant"], scaled, strict=True))


def _save(fitted: dict[str, dict[str, float]]) -> None:
    calibration.WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n", "utf-8")
    calibration.weights.cache_clear()
