"""Which lines of a paste say what went wrong, and which only say where, or nothing.

A logistic regression over each line's words and shape. `python -m training.recall lines` fits it.
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from math import exp
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("telling_lines.json")

_CHARACTERS_READ = 300
_TOKEN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[45]\d\d\b|\d+|[^\w\s]")
_RUNS = ((re.compile(r"[^\W\dA-Z_]+"), "a"), (re.compile("[A-Z]+"), "A"), (re.compile(r"\d+"), "0"))
_REPEATS = re.compile(r"(.{1,2}?)\1+")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+[,.?!]?(?!\S)")
_NAMED_ERROR = re.compile(r"\w(?:Error|Exception|Violation|Fault)\b\W{1,4}\w")


def chances_of_telling(lines: Sequence[str]) -> list[float]:
    weights = _weights()
    odds = (sum(weights.get(trait, 0) for trait in traits) for traits in traits_of(lines))
    return [1 / (1 + exp(-max(each, -30))) for each in odds]


def traits_of(lines: Sequence[str]) -> list[set[str]]:
    heads = [line[:_CHARACTERS_READ] for line in lines]
    tokens = [[_plain(token) for token in _TOKEN.findall(head)] for head in heads]
    shapes = [_shape(head) for head in heads]
    errors = [place for place, head in enumerate(heads) if _NAMED_ERROR.search(head)]
    found = []
    for place, (head, own, shape) in enumerate(zip(heads, tokens, shapes, strict=True)):
        plain = len(_PLAIN_WORD.findall(head))
        traits = {
            "",
            *own,
            *map(" ".join, zip(["^", *own], [*own, "$"], strict=True)),
            *(f"opens {shape[:length]}" for length in (1, 2, 4)),
            f"ends {shape[-2:]}",
            f"words {plain.bit_length()}",
            f"plain {4 * plain // max(len(head.split()), 1)}",
            f"length {len(head.strip()).bit_length()}",
            f"place {min(place, 2)}",
            f"left {min(len(lines) - place, 3)}",
        }
        if place in errors:
            traits |= {"error", f"last error {place == errors[-1]}"}
        if place:
            traits |= {f"after {token}" for token in tokens[place - 1][-3:]}
            traits |= {f"after opens {shapes[place - 1][:2]}"}
            traits |= {f"as before {shape[:6] == shapes[place - 1][:6]}"}
        if place + 1 < len(lines):
            traits |= {f"before {token}" for token in tokens[place + 1][:1]}
        found.append(traits)
    return found


def _plain(token: str) -> str:
    return "0" if token.isdigit() and (len(token) != 3 or token[0] not in "45") else token.lower()


def _shape(line: str) -> str:
    for run, sign in _RUNS:
        line = run.sub(sign, line.rstrip())
    return _REPEATS.sub(r"\1", line)


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return weights
