"""Cutting a fact into the pieces that are embedded and searched."""

import re
import textwrap

# In characters: a paragraph or two, and with its title still within what the model reads.
LONGEST_PASSAGE = 1000
LONGEST_CONTEXT = 120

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
    prose = _LINK_TARGET.sub("", passage)
    return prose if not context or prose.startswith(context) else f"{context}\n{prose}"


def _wrapped(line: str) -> list[str]:
    if len(line) > LONGEST_PASSAGE:
        return textwrap.wrap(line, LONGEST_PASSAGE, break_on_hyphens=False)
    return [line] if line else []
