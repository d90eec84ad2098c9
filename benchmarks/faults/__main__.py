"""python -m benchmarks.faults [FAULT ...] [--small-disk DIR]"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.faults.faults import FAULTS, is_small_disk
from benchmarks.faults.trial import run_trial
from memory.search.encoders.files import export_folder
from tests.live import LiveServer


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults")
    parser.add_argument("faults", nargs="*", help=f"default: all of {', '.join(FAULTS)}")
    parser.add_argument("--hold", type=float, default=15, help="seconds that each fault lasts")
    parser.add_argument(
        "--small-disk", type=Path, help="a filesystem of 1 GB or less, for the data and fill-disk"
    )
    args = parser.parse_args()
    if unknown := set(args.faults) - set(FAULTS):
        parser.error(f"no such fault: {', '.join(sorted(unknown))}")
    if args.small_disk and not is_small_disk(args.small_disk):
        parser.error(f"{args.small_disk} is on a filesystem of more than 1 GB")
    return args


def private_models(data, scratch):
    """Settings that give a server its own copy of the models, and no way to fetch them again."""
    with LiveServer(data, log=scratch / "first-run.log"):  # Downloads what is missing.
        shutil.copytree(export_folder("any", 0).parent, scratch / "cache/models")
    return {
        "PRECEDENT_CACHE_DIR": str(scratch / "cache"),
        "HF_HOME": str(scratch / "empty-hub"),
        "HF_HUB_OFFLINE": "1",
    }


def report(server, name, hold_seconds):
    """Print the fault's row, and return whether everything held."""
    try:
        outcome = run_trial(server, FAULTS[name], hold_seconds)
    except AssertionError as broken:
        print(f"| {name} | FAILED: {broken} |", flush=True)
        return False
    refused = outcome.replies[503] + outcome.replies["no reply"]
    reported = "" if outcome.seconds_to_report is None else f"{outcome.seconds_to_report:.0f} s"
    recovered = f"{outcome.seconds_to_recover:.0f} s"
    print(f"| {name} | {outcome.acknowledged} | {refused} | {reported} | {recovered} |", flush=True)
    return True


def main():
    args = parse_arguments()
    names = args.faults or list(FAULTS)
    if "fill-disk" in names and not args.small_disk:
        names.remove("fill-disk")
        print("Skipping fill-disk: it needs --small-disk.")
    log = Path(tempfile.mkdtemp(prefix="precedent-faults-")) / "server.log"
    print(f"The server's log is {log}\n")
    with (
        tempfile.TemporaryDirectory() as scratch,
        tempfile.TemporaryDirectory(dir=args.small_disk) as data,
        LiveServer(data, log=log, **private_models(data, Path(scratch))) as server,
    ):
        print("| Fault | Writes kept | Requests refused | Reported after | Well again after |")
        print("|---|---|---|---|---|", flush=True)
        held = [report(server, name, args.hold) for name in names]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
