"""Finds a fact's words in other texts, however they are wrapped, quoted or marked up there."""

import re
from collections.abc import Iterable
from typing import Any

MARKER = "[purged]"

_WORD = re.compile(r"\w+")
# Spacing, punctuation, Markdown, HTML tags and JSON's escapes.
_BETWEEN_WORDS = r"(?:\\[nrt]|<[^<>]{1,200}>|\W){1,40}?"
_WORDS_PER_PATTERN = 60


class Eraser:
    def __init__(self, wordings: Iterable[str], *, fewest_letters: int = 1) -> None:
        lines = {tuple(_WORD.findall(line)) for text in wordings for line in text.splitlines()}
        runs = [
            words[start : start + _WORDS_PER_PATTERN]
            for words in sorted(lines, key=len, reverse=True)
            if len("".join(words)) >= fewest_letters
            for start in range(0, len(words), _WORDS_PER_PATTERN)
        ]
        # Any text that holds a run holds its longest word, which a database can look for.
        self.clues = sorted({max(run, key=len) for run in runs})
        self._patterns = [
            re.compile(
                rf"(?:(?<![a-z0-9])|(?<=\\[nrt])){_BETWEEN_WORDS.join(run)}(?![a-z0-9])", re.I
            )
            for run in runs
        ]

    def erase(self, value: Any) -> Any:
        """The text, or the JSON value, with each occurrence replaced by the marker."""
        if isinstance(value, dict):
            return {key: self.erase(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.erase(item) for item in value]
        if isinstance(value, str):
            for pattern in self._patterns:
                value = pattern.sub(MARKER, value)
        return value
