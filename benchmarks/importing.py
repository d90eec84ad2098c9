"""How soon an import is searchable by meaning and has its summaries, beside another checkout."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.speed.corpus import read_lines
from benchmarks.speed.figures import TABLE_HEAD, Figure
from tests.live import PRECEDENT, ROOT, LiveServer, wait_for

_PENDING = re.compile(r'precedent_jobs_pending\{kind="(\w+)"\} [1-9]')


def time_import(checkout, corpus):
    """Seconds from the upload until no vector is owed, and until no summary is."""
    rows = [
        {"title": row["title"], "service": row["service"], "description": row["text"]}
        for row in read_lines(corpus)
    ]
    code = os.pathsep.join([str(checkout), str(checkout / "client")])
    own = {"PYTHONPATH": code}
    if checkout != ROOT:
        # An earlier release may not read the models as this one exports them.
        own["PRECEDENT_CACHE_DIR"] = str(checkout / ".cache")
    with tempfile.TemporaryDirectory() as folder, LiveServer(folder, **own) as server:
        names = ("--data-dir", folder, "--org=Benchmark", "--project=import", "--scope=admin")
        command = [*PRECEDENT, "admin", "create-key", *names]
        key = subprocess.check_output(command, env=server.environment, text=True).split()[-1]
        api = server.client(key)

        def seconds_until_done(*kinds):
            def is_done():
                time.sleep(1)
                owed = _PENDING.findall(api.get("/metrics").raise_for_status().text)
                return set(owed).isdisjoint(kinds)

            wait_for(is_done, "the import", 7200)
            return time.perf_counter() - began

        began = time.perf_counter()
        upload = {"file": ("write-ups.jsonl", "\n".join(map(json.dumps, rows)))}
        api.post("/api/v1/imports/", files=upload).raise_for_status()
        return seconds_until_done("import", "embed"), seconds_until_done("summarise")


def main():
    parser = ArgumentParser(prog="python -m benchmarks.importing", description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines: title, service, text")
    parser.add_argument("other", type=Path, help="a checkout of the release to compare with")
    args = parser.parse_args()
    before, _ = time_import(args.other.resolve(), args.corpus)
    searchable, summarised = time_import(ROOT, args.corpus)
    figures = [
        Figure("Searchable by meaning, s, against the other checkout", searchable, before, most=1),
        Figure("With its summaries, s, against the same", summarised, before, most=3),
    ]
    print(TABLE_HEAD, *figures, sep="\n")
    return int(not all(figure.is_met for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
