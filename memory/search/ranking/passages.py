"""Cutting a fact into the pieces that are embedded and searched."""

import re
import textwrap

# In characters: a paragraph or two, and with its title still within what the model reads.
LONGEST_PASSAGE = 1000
LONGEST_CONTEXT = 120

# How often a passage must say the same, on average, to be taken for a log.
_LEAST_REPEATS = 2

# Times, counters and ids, but not status codes.
_VARYING = re.compile(r"\b(?![45]\d\d\b)[0-9a-f]{0,40}\d[0-9a-f]*")
_LINK_TARGET = re.compile(r" ?\(https?:[^()\s]{1,500}\)")
_DECORATION = re.compile(r"[*`|\[\]]+|(?<!\S)#+(?!\S)|:?[-=_~]{3,}:?")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n|\n(?=\s*[-*|\d])")


def cut_passages(text: str) -> list[str]:
    """Pieces of about equal length that end with a sentence or a list item where they can."""
    sentences = [
        piece
        for sentence in _SENTENCE_END.split(text)
        for piece in _wrapped(" ".join(_DECORATION.sub(" ", sentence).split()))
    ]
    if not sentences:
        return _wrapped(" ".join(text.split()))
    total = sum(len(sentence) + 1 for sentence in sentences)
    even_length = total / -(-total // LONGEST_PASSAGE)
    passages = [sentences[0]]
    for sentence in sentences[1:]:
        if len(passages[-1]) >= even_length or len(passages[-1]) + len(sentence) >= LONGEST_PASSAGE:
            passages.append(sentence)
        else:
            passages[-1] += f" {sentence}"
    return passages


def embedding_text(title: str, passage: str) -> str:
    """What the model reads. "Rolled back the release" means little without its incident's title."""
    context = " ".join(title.split())[:LONGEST_CONTEXT]
    prose = _folded(_LINK_TARGET.sub("", passage))
    return prose if not context or prose.startswith(context) else f"{context}\n{prose}"


def _folded(passage: str) -> str:
    """A stretch of log is its distinct messages: the rest slows the model, and misleads it."""
    written = passage.split()
    shapes = [_VARYING.sub("0", word) for word in written]
    triples = list(zip(shapes, shapes[1:], shapes[2:], strict=False))
    if len(set(triples)) * _LEAST_REPEATS >= len(triples):
        return passage
    firsts = {triple: place for place, triple in reversed(list(enumerate(triples)))}
    kept = {place + step for place in firsts.values() for step in range(3)}
    return " ".join(shapes[place] for place in sorted(kept))


def _wrapped(line: str) -> list[str]:
    if len(line) > LONGEST_PASSAGE:
        return textwrap.wrap(line, LONGEST_PASSAGE, break_on_hyphens=False)
    return [line] if line else []
