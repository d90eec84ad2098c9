"""Scores the judge on labelled pairs: `python -m benchmarks.findings [MODEL]`."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from memory.review.judge import judge, load_model
from precedent.settings import INFERENCE_MODEL

Fact = tuple[str, str]


def read_pairs(file: Path) -> Iterator[tuple[str, Fact, Fact]]:
    label = ""
    for line in file.read_text("utf-8").splitlines():
        if line.startswith("## "):
            label = line[3:].partition(":")[0]
        elif not line.startswith("#"):
            first_kind, first, second_kind, second = line.split("|")
            yield label, (first, first_kind), (second, second_kind)


def main(model: str = INFERENCE_MODEL) -> None:
    infer = load_model(model)
    for file in sorted(Path(__file__).parent.glob("*.txt")):
        started, outcomes = time.process_time(), []
        for label, first, second in read_pairs(file):
            verdict = judge(first, second, infer)
            said = verdict.type if verdict else "distinct"
            outcomes.append((label, said))
            if said != label:
                print(f"  {label} taken for {said}: {first[0]} | {second[0]}")
        cost = 1000 * (time.process_time() - started) / len(outcomes)
        print(f"{file.stem}: {len(outcomes)} pairs, {cost:.0f} ms of processor time a pair")
        for kind in ("duplicate", "contradiction"):
            mentions = sum(outcome.count(kind) for outcome in outcomes)
            print(f"  {kind} F1 {2 * outcomes.count((kind, kind)) / mentions:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
