"""Train the judge again, and measure it: `python -m training.judge`. See docs/judge.md."""

import argparse
import json
import random
import time
from typing import NamedTuple

from memory.review.judge.comparison import Comparison
from memory.review.judge.inference import (
    ADAPTED_MODEL,
    ADAPTER_FILE,
    ExportedModel,
    prepare_model,
)
from memory.review.judge.verdicts import judge_facts
from memory.review.judge.weighing import WEIGHTS_FILE, Chances, load_judge
from training.judge.adapter import fit_adapter
from training.judge.pairs import HERE, Pair, cause_pairs, fact_pairs, fours, read_pairs, strangers
from training.judge.weights import fit_weights

_PAIRS_FOR_WEIGHTS = 600
_FOURS_FOR_WEIGHTS = {"fours": 130, "harder-fours": 60}
_STRANGERS = 400
_SHOWN_AGAIN = 3800


class Divided(NamedTuple):
    """No fact is in both."""

    adapter: list[Pair]
    weights: list[Pair]


def _divided_pairs() -> Divided:
    pairs = fact_pairs()
    random.Random(0).shuffle(pairs)
    return Divided(pairs[_PAIRS_FOR_WEIGHTS:], pairs[:_PAIRS_FOR_WEIGHTS])


def _divided_fours(folder: str) -> Divided:
    lines, kept = fours(folder), _FOURS_FOR_WEIGHTS[folder]
    random.Random(0).shuffle(lines)
    return Divided(
        [pair for line in lines[kept:] for pair in line],
        [pair for line in lines[:kept] for pair in line[:3]],
    )


def _as_shown(pairs: list[Pair]) -> list[Pair]:
    """Writers put the plainer fact first, so half are turned round."""
    chance = random.Random(0)
    pairs = [chance.choice([pair, pair.turned()]) for pair in pairs]
    return [Pair(pair.label, *Comparison(pair.first, pair.second).texts) for pair in pairs]


def passes() -> list[list[Pair]]:
    """Each later one has what was still hard, and enough of the earlier ones to keep them."""
    plain, easier = _divided_pairs().adapter, _divided_fours("fours").adapter
    pairs, causes = plain + easier, cause_pairs("causes")
    first = _as_shown(pairs + strangers(pairs, _STRANGERS))
    first += [*causes, *(pair.turned() for pair in causes)]
    again = [pair.turned() for pair in random.Random(0).sample(first, _SHOWN_AGAIN)]
    harder = _divided_fours("harder-fours").adapter
    # One pair of each four, or a stranger could be its sibling.
    apart = plain + (easier + harder)[::6]
    unrelated = strangers(apart, 1400) + strangers(apart[::-1], 900, among=4)
    second = _as_shown(harder + unrelated) + again
    third = cause_pairs("published-style", apart=6) + random.Random(0).sample(first + second, 2000)
    return [first, second, third]


def train_adapter() -> None:
    for number, pairs in enumerate(passes()):
        fit_adapter(pairs, ADAPTER_FILE, start=ADAPTER_FILE if number else None)


def pairs_for_weights() -> list[Pair]:
    parts = [_divided_pairs(), *map(_divided_fours, _FOURS_FOR_WEIGHTS)]
    own = read_pairs(*sorted((HERE / "for-weights").glob("*.txt")))
    return (
        [pair for part in parts for pair in part.weights] + own + strangers(parts[0].weights, 200)
    )


def train_weights() -> None:
    pairs = pairs_for_weights()
    fitted = {
        name: fit_weights(pairs, ExportedModel(prepare_model(ADAPTED_MODEL, as_published=plain)))
        for name, plain in (("adapted", False), ("published", True))
    }
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n", "utf-8")


def measure(model: str = ADAPTED_MODEL) -> None:
    judge = load_judge(model)
    for file in sorted((HERE / "held-out").glob("*.txt")):
        started, outcomes = time.process_time(), []
        for pair in read_pairs(file):
            found = judge_facts(judge, (pair.first, ""), (pair.second, ""))
            outcomes.append((pair.label, found.type if found else "neither"))
        cost = 1000 * (time.process_time() - started) / len(outcomes)
        print(f"{file.stem}: {len(outcomes)} pairs, {cost:.0f} ms of processor time a pair")
        for kind in Chances._fields:
            right, said = outcomes.count((kind, kind)), sum(said == kind for _, said in outcomes)
            mentions = sum(outcome.count(kind) for outcome in outcomes)
            print(f"  {kind}: F1 {2 * right / mentions:.2f}, precision {right / max(said, 1):.2f}")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    train_adapter()
    train_weights()
    measure()


if __name__ == "__main__":
    main()
