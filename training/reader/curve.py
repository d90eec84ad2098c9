"""Plot accuracy against the amount of data: `python -m training.reader.curve CORPUS IMAGE`."""

import argparse
import random
from functools import cache
from pathlib import Path

import torch
from matplotlib.figure import Figure

from incidents.extract.sentences import sentences_of
from incidents.extract.statements import with_chances
from training.reader import texts
from training.reader.encoder import Adapter, Published
from training.reader.examples import Example, clause_states, example_of
from training.reader.fit import fit
from training.reader.measure import measure
from training.reader.network import Committee

SHARES = (1 / 128, 1 / 32, 1 / 8, 1 / 2)
# Left out of these runs, to stand for a team that the reader has never met.
UNSEEN_TEAMS = {"binder", "datahub", "le", "posthog", "prow", "pydis", "pypi", "rust"}

Points = dict[int, dict[str, float]]


@torch.no_grad()
def _measure(adapter: Adapter, committee: Committee, examples: list[Example]) -> dict[str, float]:
    read = []
    for each in examples:
        chances = committee(clause_states(adapter, [each])[0], each.traits, each.headings)
        read.append((each.labelled, with_chances(each.sentences, chances.numpy())))
    return measure(read)


def _points(corpus: Path) -> dict[str, Points]:
    published = Published()
    example = cache(lambda labelled: example_of(labelled, published))
    labelled = [each for each in texts.public(corpus) + texts.invented() if sentences_of(each.text)]
    pool = [each for each in labelled if each.team not in UNSEEN_TEAMS]
    random.Random(0).shuffle(pool)
    unseen = {
        "Invented chats and notes": texts.held_out("test"),
        "Write-ups of eight other teams": [each for each in labelled if each.team in UNSEEN_TEAMS],
    }
    points: dict[str, Points] = {name: {} for name in unseen}
    for share in SHARES:
        examples = list(map(example, pool[: round(share * len(pool))]))
        sentences = sum(len(each.sentences) for each in examples)
        fitted = fit(published, examples)
        for name, some in unseen.items():
            points[name][sentences] = _measure(*fitted, list(map(example, some)))
            print(name, len(some), sentences, points[name][sentences], flush=True)
    return points


def _plot(points: dict[str, Points], image: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, (name, own) in zip(figure.subplots(1, 2, sharey=True), points.items(), strict=True):
        for part in ("cause", "fix", "fix precision"):
            values = [figures.get(part, float("nan")) for figures in own.values()]
            axes.plot(list(own), values, marker="o", label=part)
        axes.set(title=name, xscale="log", xlabel="Sentences trained on", ylim=(0, 1))
        axes.set_xticks(list(own), [f"{count:,}" for count in own])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Share right")
    figure.axes[0].legend(loc="lower right")
    figure.savefig(image, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("image", type=Path)
    arguments = parser.parse_args()
    _plot(_points(arguments.corpus), arguments.image)


main()
