"""Train the judge again, and measure it: `python -m training.judge`. See docs/judge.md."""

import argparse
import json
import random
import time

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
_FOURS_FOR_WEIGHTS = 130
_STRANGERS = 400


def _divided() -> tuple[list[Pair], list[Pair]]:
    """For the adapter, and for the regression. No fact is in both."""
    pairs, lines = fact_pairs(), fours()
    random.Random(0).shuffle(pairs)
    random.Random(0).shuffle(lines)
    return (
        pairs[_PAIRS_FOR_WEIGHTS:] + [pair for line in lines[_FOURS_FOR_WEIGHTS:] for pair in line],
        pairs[:_PAIRS_FOR_WEIGHTS] + [p for line in lines[:_FOURS_FOR_WEIGHTS] for p in line[:3]],
    )


def train_adapter() -> None:
    pairs, _ = _divided()
    pairs += strangers(pairs, _STRANGERS)
    # Writers put the plainer fact first, so half are turned round.
    chance = random.Random(0)
    pairs = [chance.choice([pair, pair.turned()]) for pair in pairs]
    shown = [Pair(pair.label, *Comparison(pair.first, pair.second).texts) for pair in pairs]
    causes = cause_pairs()
    fit_adapter([*shown, *causes, *(pair.turned() for pair in causes)], ADAPTER_FILE)


def train_weights() -> None:
    pairs = _divided()[1] + read_pairs(*sorted((HERE / "for-weights").glob("*.txt")))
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
