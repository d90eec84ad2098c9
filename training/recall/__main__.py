"""Fit recall again: `python -m training.recall CORPUS [PART…]`. With no part, only measure."""

import argparse
from itertools import chain
from pathlib import Path

from training.recall.adapter import fit_adapter
from training.recall.lines import fit_lines
from training.recall.measure import report, report_same_problem
from training.recall.trials import FITTING, HELD_OUT, taught, trials, untaught
from training.recall.weights import fit_weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the published write-ups, as JSON Lines")
    parser.add_argument("parts", nargs="*", help="lines, adapter, weights")
    args = parser.parse_args()
    if "lines" in args.parts:
        fit_lines()
    if "adapter" in args.parts:
        fit_adapter()
        return  # The model that this process has loaded lacks the new weights.
    if "weights" in args.parts:
        fit_weights(trials(args.corpus, FITTING), taught(args.corpus, FITTING))
    sets = FITTING if args.parts else HELD_OUT
    print("On the sets that were fitted:" if args.parts else "On the held-out sets:")
    with_cues = list(taught(args.corpus, sets))
    report(chain(trials(args.corpus, sets), map(untaught, with_cues), with_cues))
    report_same_problem(sets.teams)


main()
