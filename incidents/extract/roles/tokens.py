"""Lays sentences out as the encoder sees them, in training and in use alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from incidents.extract.sentences import Sentence, Shape

MOST_IN_WINDOW = 384
_MOST_IN_CLAUSE = 64
# Past this a window ends with its paragraph, so that few sentences lose their neighbours.
_FULL_ENOUGH = 280
_NOISE = re.compile(r"\(https?://[^\s)]*\)|(?<=https://)\S{24,}|\*\*|__|[\[\]]|</?[a-z]{1,6}>")
_OPENERS = {"heading": "\n\n## ", "paragraph": "\n", "item": "\n-", "code": "\n$"}
_SHAPES = get_args(Shape)
TRAITS = len(_SHAPES) + 7


@dataclass
class Window:
    tokens: list[int] = field(default_factory=list)
    # For each clause in it, where its tokens lie.
    clauses: list[tuple[int, int]] = field(default_factory=list)


def windows_of(tokenizer: Tokenizer, text: str, sentences: Sequence[Sentence]) -> list[Window]:
    def encode(words: str) -> list[int]:
        return list(tokenizer.encode(words, add_special_tokens=False).ids[:_MOST_IN_CLAUSE])

    first, last = tokenizer.encode("").ids
    windows, speakers = [Window([first])], dict[str, str]()
    for sentence in sentences:
        # Who speaks does not matter, only whether it is the same person as before.
        letter = speakers.setdefault(sentence.speaker, chr(ord("A") + len(speakers) % 26))
        opener = _OPENERS.get(sentence.shape, f"\n{letter}:") if sentence.opens else ""
        for start, end in sentence.clauses:
            lead = encode(opener)
            own = encode(" " + " ".join(_NOISE.sub("", text[start:end]).split()))
            room = _FULL_ENOUGH if opener else MOST_IN_WINDOW - len(own) - 1
            if len(windows[-1].tokens) > room:
                windows.append(Window([first]))
            tokens = windows[-1].tokens
            tokens += lead + own
            windows[-1].clauses.append((len(tokens) - len(own), len(tokens)))
            opener = ""
    return [Window([*window.tokens, last], window.clauses) for window in windows]


def traits_of(sentences: Sequence[Sentence]) -> NDArray[np.float32]:
    """For each clause, what its words do not say: its shape and its place."""
    rows, speaker = [], ""
    for number, sentence in enumerate(sentences):
        for place in range(len(sentence.clauses)):
            rows.append(
                [
                    *(sentence.shape == shape for shape in _SHAPES),
                    place == 0,
                    place == 0 and sentence.opens,
                    place == len(sentence.clauses) - 1,
                    sentence.speaker != speaker,
                    number / len(sentences),
                    number == len(sentences) - 1,
                    np.log(len(sentences)) / 4,
                ]
            )
        speaker = sentence.speaker
    return np.array(rows, dtype=np.float32)


def headings_of(sentences: Sequence[Sentence]) -> NDArray[np.int64]:
    """For each clause, the number of the heading's clause above it, counted from 1; 0 for none."""
    above, heading = list[int](), 0
    for sentence in sentences:
        heading = len(above) + 1 if sentence.shape == "heading" else heading
        above += [heading] * len(sentence.clauses)
    return np.array(above, dtype=np.int64)
