"""Many clients on one project, and one project's heavy work beside another's alert."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.load.burdens import BURDENS
from benchmarks.load.bystander import beside_burdens
from benchmarks.load.crowd import run_crowd
from benchmarks.speed.bench import Bench
from benchmarks.speed.corpus import read_stories
from benchmarks.speed.figures import TABLE_HEAD
from tests.live import LiveServer

PARTS = (*BURDENS, "crowd")


def parse_arguments():
    parser = ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    add = parser.add_argument
    add("--data-dir", type=Path, required=True, help="filled on the first run, and kept")
    add("--corpus", type=Path, nargs="+", required=True, help="JSON Lines: title, service, text")
    add("--vectors", type=Path, help="where real vectors are cached (default: in the data folder)")
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--project", default="load", help="filled unless it has facts; the crowd adds to it")
    add("--facts", type=int, default=100_000)
    add("--clients", type=int, default=50)
    add("--seconds", type=int, default=300)
    add("--web-processes", default="1")
    add("--port", type=int)
    return parser.parse_args()


def main():
    args = parse_arguments()
    stories, met = read_stories(args.corpus), True
    with LiveServer(
        args.data_dir,
        f"--web-processes={args.web_processes}",
        port=args.port,
        PRECEDENT_PRIVATE_DESTINATIONS="127.0.0.1/32",
        PRECEDENT_ALERT_STORM_SIZE="100000",  # Or later alerts would be folded, and not briefed.
    ) as server:
        bench = Bench(server, args.corpus, args.vectors or args.data_dir / "benchmark-vectors")
        if burdens := [name for name in args.parts if name in BURDENS]:
            print(TABLE_HEAD)
            for figure in beside_burdens(bench, stories, burdens):
                print(figure, flush=True)
                met &= figure.is_met
        if "crowd" in args.parts:
            met &= run_crowd(bench, stories, args)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
