"""Measures the grouping on invented companies: `python -m training.judge.patterns`."""

import json
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product
from pathlib import Path

import numpy as np

from incidents.extract.roles.model import load_model
from incidents.extract.text import read_write_up
from incidents.recurrences.grouping import CHOSEN, Cuts, group_incidents
from incidents.recurrences.vectors import cause_words, vector_of
from memory.review.judge import inference
from memory.review.judge.causes import same_cause_odds
from memory.search.encoders import Vectors, load_encoder
from precedent.settings import GROUPING_MODEL
from training.judge.pairs import HERE

_infer = cache(inference.load_model(inference.ADAPTED_MODEL))


@dataclass(frozen=True)
class Company:
    groups: list[str | None]
    causes: list[str]
    vectors: tuple[Vectors, Vectors]
    services: list[int]

    def pairs_found(self, cuts: Cuts) -> set[tuple[int, int]]:
        """Regroups until the judge has seen all that is asked for, as the worker does."""
        verdicts: dict[tuple[int, int], float] = {}
        while True:
            found = group_incidents(*self.vectors, self.services, verdicts, cuts)
            asked = {pair: [self.causes[each] for each in pair] for pair in found.worth_judging}
            new = {pair: both for pair, both in asked.items() if all(both) and pair not in verdicts}
            if not new:
                return {pair for group in found.groups for pair in combinations(group, 2)}
            verdicts |= {pair: same_cause_odds(_infer, *both) for pair, both in new.items()}

    def true_pairs(self) -> set[tuple[int, int]]:
        pairs = combinations(enumerate(self.groups), 2)
        return {(a, b) for (a, one), (b, other) in pairs if one and one == other}


def read_company(file: Path) -> Company:
    rows = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    causes, symptoms = [], []
    for row in rows:
        entries = read_write_up(load_model(), row["text"], titled=True).entries
        parts = {entry.kind: entry.text for entry in reversed(entries)}
        causes.append(cause_words(parts.get("root_cause", ""), parts.get("fix", ""), row["text"]))
        symptoms.append(f"{row['title']}\n{parts.get('symptom', '')}".strip())
    encoder, names = load_encoder(GROUPING_MODEL), [row["service"] for row in rows]
    by_cause = np.array([vector_of(encoder, text) * bool(text) for text in causes])
    by_symptom = np.array([vector_of(encoder, text) for text in symptoms])
    groups, services = [row["group"] for row in rows], list(map(names.index, names))
    return Company(groups, causes, (by_cause, by_symptom), services)


def measure(companies: list[Company], cuts: Cuts) -> str:
    sets = [(company.true_pairs(), company.pairs_found(cuts)) for company in companies]
    right = sum(len(true & found) for true, found in sets)
    true, found = (sum(map(len, side)) for side in zip(*sets, strict=True))
    return f"F1 {2 * right / (true + found):.2f}, precision {right / max(found, 1):.2f}"


def main() -> None:
    companies = [read_company(file) for file in sorted((HERE / "companies").glob("*.jsonl"))]
    print(f"As chosen: {measure(companies, CHOSEN)}")
    for weight, least in product((0, 0.04, 0.06, 0.09), (0.2, 0.26, 0.32, 0.38)):
        cuts = replace(CHOSEN, verdict_weight=weight, same_cause=least)
        print(f"The judge at {weight}, cut at {least}: {measure(companies, cuts)}")


if __name__ == "__main__":
    main()
