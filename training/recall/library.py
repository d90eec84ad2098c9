"""Texts as the server would index and search them, without a server."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

import numpy as np
from django.conf import settings

from incidents.extract.roles.model import load_model
from incidents.extract.text import Extract, read_write_up
from incidents.record.actions.entries import extracted_facts
from memory.models import Basis, Origin, Passage, Service, Thread
from memory.search.candidates import Candidates, gather
from memory.search.encoders import Vectors, load_encoder
from memory.search.encoders.cache import encoder_folder
from memory.search.index import fact_passages, title_passages
from memory.search.keywords.corpus import Corpus
from memory.search.keywords.lexicon import IndexedPassage, Lexicon
from memory.search.keywords.matches import Matches
from memory.search.ranking.evidence import FINDS
from memory.search.ranking.passages import embedding_text
from memory.search.ranking.query import Query, prepare_query, searched_words
from memory.search.ranking.scale import scale_of
from memory.search.ranking.tokens import index_terms
from memory.search.visibility import Row
from memory.text.labels import TypedText

T = TypeVar("T")
# Reading and embedding take minutes, so they are kept between runs.
CACHE = Path(".cache/recall")
# As many texts as the server's two searches would name between them.
SHORTLIST = 20


@dataclass(frozen=True)
class Text:
    text: str
    title: str = ""
    service: str = ""
    is_loose_fact: bool = False


@dataclass(frozen=True)
class Library:
    """One entry for each passage."""

    rows: list[Row]
    terms: list[str]
    vectors: Vectors
    # The place of its text among those given.
    texts: np.ndarray

    def only(self, texts: Sequence[int]) -> "Library":
        return self._keeping(np.flatnonzero(np.isin(self.texts, texts)))

    def without_cues(self) -> "Library":
        return self._keeping(np.flatnonzero([row.kind != FINDS for row in self.rows]))

    def _keeping(self, kept: np.ndarray) -> "Library":
        rows, terms = ([each[place] for place in kept] for each in (self.rows, self.terms))
        return Library(rows, terms, self.vectors[kept], self.texts[kept])

    def with_cues(self, cues: dict[int, str]) -> "Library":
        words = [searched_words(each) for each in cues.values()]
        rows = [Row(0, None, str(n), FINDS, "", 0, False) for n in cues]
        return Library(
            self.rows + rows,
            self.terms + [" ".join(index_terms(each)) for each in words],
            np.vstack([self.vectors, embedded(words)]),
            np.append(self.texts, list(cues)),
        )

    @cached_property
    def _corpus(self) -> Corpus:
        lexicon = Lexicon()
        passages = enumerate(zip(self.texts.tolist(), self.terms, strict=True))
        lexicon.absorb(IndexedPassage(n, text, terms, 0, np.inf) for n, (text, terms) in passages)
        return Corpus(lexicon)

    def search(self, typed: str) -> tuple[Query, Candidates, list[int]]:
        """The query, its candidates, and the text that each of their threads is."""
        corpus, encoder = self._corpus, load_encoder(settings.EMBEDDING_MODEL)
        query = prepare_query(typed, corpus, corpus.language)
        matches, cosines = Matches(corpus, query.terms), self.vectors @ query_vector(query.text)
        ranked = (np.argsort(-cosines)[:200], matches.best(200))
        named = [list(dict.fromkeys(self.texts[each].tolist()))[:SHORTLIST] for each in ranked]
        slots = np.flatnonzero(np.isin(self.texts, named[0] + named[1]))
        rows = [self.rows[slot]._replace(id=slot, cosine=float(cosines[slot])) for slot in slots]
        candidates = gather(rows, slots, corpus, matches, scale_of(encoder))
        assert candidates is not None
        return query, candidates, list(dict.fromkeys(self.texts[slots].tolist()))


@cache
def query_vector(text: str) -> Vectors:
    name = settings.EMBEDDING_MODEL
    return _kept((encoder_folder(name), text), lambda: load_encoder(name).encode_query(text))


def index(texts: Sequence[Text]) -> Library:
    extracts = _kept([replace(each, service="") for each in texts], lambda: [*map(_read, texts)])
    rows, terms, to_embed, owners = [], [], [], []
    for number, (text, extract) in enumerate(zip(texts, extracts, strict=True)):
        service = Service(name=text.service) if text.service else None
        thread = Thread(id=uuid4(), title=text.title or extract.title, service=service)
        parts = [(title_passages(thread), False)]
        for fact in extracted_facts(extract, Origin.FILED):
            fact.thread, fact.service = thread, service
            parts.append((fact_passages(fact), fact.basis != Basis.STATED))
        for place, (passages, is_picked) in enumerate(parts):
            for each in passages:
                is_title = each.kind == Passage.TITLE
                fact_id = None if is_title else f"{number} {place}"
                rows.append(Row(0, fact_id, str(number), each.kind, each.text, 0, is_picked))
                terms.append(each.terms)
                to_embed.append(each.text if is_title else embedding_text(thread.title, each.text))
                owners.append(number)
    return Library(rows, terms, embedded(to_embed), np.array(owners))


def embedded(texts: list[str]) -> Vectors:
    name = settings.EMBEDDING_MODEL
    return _kept((name, texts), lambda: load_encoder(name).encode(texts))


def _read(text: Text) -> Extract:
    if text.is_loose_fact:
        return Extract(entries=[TypedText("note", text.text)])
    return read_write_up(load_model(), text.text, titled=bool(text.title))


def _kept(key: object, make: Callable[[], T]) -> T:
    file = CACHE / hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    if not file.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(make()))
    return pickle.loads(file.read_bytes())
