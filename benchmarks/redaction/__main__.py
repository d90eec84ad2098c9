"""Scores redaction on invented pastes: `python -m benchmarks.redaction [--misses] [FILE...]`.

A file has one case a line. In its `text`, `{{alnum:20}}` stands for random characters, and
`<<...>>` marks a secret.
"""

import argparse
import json
import re
from pathlib import Path
from statistics import mean

from precedent_client.redaction import redact
from tests.client.redaction_cases import expand

SEEDS = (1, 2, 3)
ALPHABETS = {
    **{"alnum": "a", "upper": "u", "lower": "z", "digits": "d"},
    **{"hex": "h", "b64": "b", "b64url": "w", "dash": "-"},
}
SECRET = re.compile(r"<<(?!<)(.+?)>>", re.DOTALL)


def filled_in(case: dict[str, str], seed: int) -> tuple[str, list[str]]:
    def fill(place: re.Match[str]) -> str:
        template = f"‹{ALPHABETS[place[1]]}{place[2]}›"
        return expand(template, f"{seed} {case['id']} {place.start()}")[0]

    marked = re.sub(r"\{\{([a-z0-9]+):(\d+)\}\}", fill, case["text"])
    return SECRET.sub(r"\1", marked), SECRET.findall(marked)


def survives(secrets: list[str], text: str, stored: str) -> bool:
    """Whether eight characters in a row of a secret are left, that stood nowhere else."""
    for secret in secrets:
        text = text.replace(secret, "\0")
    pieces = {s[i : i + 8] for s in secrets for i in range(max(len(s) - 7, 1))}
    return any(piece in stored and piece not in text for piece in pieces)


def score(file: Path, show_misses: bool) -> None:
    marks: dict[str, list[bool]] = {"redacted": [], "intact": []}
    for line in file.read_text(encoding="utf-8").split("\n"):
        if not line:
            continue
        case, missed = json.loads(line), None
        for seed in SEEDS:
            text, secrets = filled_in(case, seed)
            stored = redact(text).text
            is_right = not survives(secrets, text, stored) if secrets else stored == text
            marks["redacted" if secrets else "intact"].append(is_right)
            missed = missed if is_right else stored
        if missed is not None and show_misses:
            print(f"--- {case['id']} ({case['label']}): {case['why']}")
            print(missed.replace("\x1b", "␛"))
    shares = (
        f"{name} {mean(each):.3f} of {len(each) // len(SEEDS)}"
        for name, each in marks.items()
        if each
    )
    print(f"{file.name}: {', '.join(shares)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.redaction")
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="default: all sets here"
    )
    parser.add_argument("--misses", action="store_true", help="print each case that failed")
    arguments = parser.parse_args()
    for file in arguments.files or sorted(Path(__file__).parent.glob("*.jsonl")):
        score(file, arguments.misses)
