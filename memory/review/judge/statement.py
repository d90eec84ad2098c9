"""A fact, read for what the judge compares: words, values, polarity and circumstances."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from memory.review.judge import lexicon
from memory.review.judge.circumstances import Circumstances, find_circumstances
from memory.review.judge.quantities import Quantity, find_quantities
from memory.search.ranking.words import STOP_WORDS, stem

_TOKEN = re.compile(r"[#@/~]?\w(?:[\w./:@+-]*[\w/])?(?:'s)?|[;:,.!?()—]")
_CLAUSE_ENDS = frozenset({*";:.!?(—", "so", "because", "since", "but", "otherwise", "which"})
_SWITCHED_ON = re.compile(r"\b(?:is|are|be|stays?|turn\w*|switch\w*|left) $", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[\d_./#@:]|.[A-Z]")
_LIMIT_PHRASE = re.compile(r" (?:more|less|longer|fewer|later) than", re.IGNORECASE)


@dataclass(frozen=True)
class Word:
    term: str  # Stemmed, with synonyms folded together.
    start: int
    end: int
    clause: int
    is_name: bool


@dataclass(frozen=True)
class Statement:
    text: str  # With short forms spelled out.
    words: tuple[Word, ...]
    quantities: tuple[Quantity, ...]
    circumstances: Circumstances
    denials: tuple[Word, ...]

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(word.term for word in self.words)

    def terms_between(self, start: int, end: int) -> frozenset[str]:
        return frozenset(word.term for word in self.words if start <= word.start < end)


@lru_cache(maxsize=512)
def read(text: str) -> Statement:
    plain = unicodedata.normalize("NFKC", text).replace("’", "'").replace("`", "")
    text = lexicon.spell_out(" ".join(plain.split()))
    circumstances, marked = find_circumstances(text)
    quantities = tuple(
        quantity
        for quantity in find_quantities(text)
        if not any(start < quantity.end and quantity.start < end for start, end in marked)
    )
    words, denials = [], []
    for token, clause in _tokens(text, quantities):
        written = token[0].removesuffix("'s")
        lower, term = written.lower(), stem(written.lower())
        if lower == "on" and _is_switch(token, text):
            term = stem("enable")
        elif lower in lexicon.NEGATIONS:
            if not _LIMIT_PHRASE.match(text, token.end()):
                denials.append(Word(lower, *token.span(), clause, is_name=False))
            continue
        elif lower in STOP_WORDS or term in lexicon.FILLER:
            continue
        if term in lexicon.DENIAL_OF:
            term = lexicon.DENIAL_OF[term]
            denials.append(Word(term, *token.span(), clause, is_name=False))
        opens_sentence = text[: token.start()].rstrip()[-1:] in {"", ".", ":"}
        is_name = bool(_IDENTIFIER.search(written)) or (written[0].isupper() and not opens_sentence)
        words += [
            Word(lexicon.SYNONYM_OF.get(part, part), *token.span(), clause, is_name)
            for part in _parts(lower, term)
        ]
    return Statement(text, tuple(words), quantities, circumstances, tuple(denials))


def _tokens(text: str, quantities: tuple[Quantity, ...]) -> Iterator[tuple[re.Match[str], int]]:
    """The words outside quantities, each with the number of its clause."""
    clause = 0
    for token in _TOKEN.finditer(text):
        if any(quantity.start <= token.start() < quantity.end for quantity in quantities):
            continue
        if token[0].lower() in _CLAUSE_ENDS:
            clause += 1
        elif token[0] not in {",", ")"}:
            yield token, clause


def _is_switch(token: re.Match[str], text: str) -> bool:
    """ "Tracing is on for the API", and not "the primary is on PostgreSQL 16"."""
    before, after = text[: token.start()], text[token.end() :]
    if re.search(r"\b(?:turn|switch)\w* $", before, re.IGNORECASE):
        return True
    return bool(
        re.match(r"$|[.,;]| (?:for|in|by|at|on|and|so)\b", after) and _SWITCHED_ON.search(before)
    )


def _parts(lower: str, term: str) -> list[str]:
    """ "Rate-limits" is "rate limits"; a host or a path stays whole."""
    if re.fullmatch(r"[a-z]+(?:-[a-z]+)+", lower):
        return [stem(part) for part in lower.split("-")]
    return [lower if _IDENTIFIER.search(lower) else term]
