"""The model-written queries, and the texts that they should find."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from benchmarks.recall.judged import read_stories
from incidents.extract.roles.vocabulary import Role
from training.reader import texts as labelled
from training.recall.library import Text

HERE = Path(__file__).parent
# Another problem of the same service. It may be shown for review, but never as sure.
LOOK_ALIKE = "look-alike"


@dataclass(frozen=True)
class Case:
    query: str
    # Places among the set's texts. Empty where there is no precedent.
    relevant: frozenset[int]
    kind: str


Cases = tuple[list[Text], list[Case]]


def invented() -> Cases:
    """Five queries for each of the reader's invented texts that has a symptom."""
    texts = [
        Text(each.text)
        for each in labelled.invented()
        if len(each.text) > 250 and any(role == Role.SYMPTOM for _, _, role in each.marks)
    ]
    places = {hashlib.sha256(t.text.encode()).hexdigest()[:8]: n for n, t in enumerate(texts)}
    kinds = ("symptom", "symptom", "other", "translated", "translated")
    cases = []
    for file in sorted((HERE / "invented").glob("*.txt")):
        for line in file.read_text("utf-8").splitlines():
            key, *queries = line.split(" | ")
            cases += [
                Case(query.replace("\\n", "\n"), frozenset([places[key]]), kind)
                for query, kind in zip(queries, kinds, strict=True)
            ]
    return texts, cases


def published(corpus: Path, parts: str) -> Cases:
    """`corpus` has the `id`, `title`, `service` and `text` of a write-up on each line."""
    rows = _lines(corpus)
    places = {row["id"]: number for number, row in enumerate(rows)}
    cases = []
    for part in parts:
        for row in _lines(HERE / "published" / f"{part}.jsonl"):
            relevant = frozenset(places[each] for each in row["relevant"])
            cases.append(Case(row["query"], relevant, row["kind"]))
            for key, kind in (("again", "again"), ("translation", "translated")):
                cases += [Case(row[key], relevant, kind)] if row.get(key) else []
    return [Text(row["text"], row["title"], row["service"]) for row in rows], cases


def team(name: str, language: str) -> Cases:
    rows = [r for r in _lines(HERE / "teams" / f"{name}.jsonl") if r["language"] == language]
    cases = []
    for number, row in enumerate(rows):
        for query, kind in zip(row["queries"], ("symptom", "again"), strict=True):
            cases.append(Case(query, frozenset([number]), kind))
        cases.append(Case(row["look_alike"], frozenset(), LOOK_ALIKE))
    return [Text(row["text"], row["title"], row["service"]) for row in rows], cases


def _lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def pastes(name: str) -> Cases:
    """An error line alone, inside its output, and the same test or job with another error."""
    rows = _lines(HERE / "pastes" / f"{name}.jsonl")
    cases = []
    for number, row in enumerate(rows):
        cases += [Case(row[kind], frozenset([number]), kind) for kind in ("line", "trace")]
        cases.append(Case(row["other_error"], frozenset(), "other error"))
    return [Text(row["text"], row["title"], row["service"]) for row in rows], cases


def stories(name: str, *, as_facts: bool) -> Cases:
    """The invented incidents of `benchmarks/recall/`."""
    texts, cases = [], []
    for number, story in enumerate(read_stories(name)):
        if as_facts:
            texts.append(Text(story.as_fact()["text"], "", story.service, is_loose_fact=True))
        else:
            texts.append(Text(**story.as_incident()))
        cases += [Case(query, frozenset([number]), "symptom") for query in story.recurrences]
        cases += [Case(query, frozenset(), LOOK_ALIKE) for query in story.look_alikes]
    return texts, cases
