"""Fits the weights by which a paste's telling lines are known."""

import json
import random
from collections import Counter

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from memory.search.ranking.telling_lines import WEIGHTS_FILE, traits_of
from training.reader import texts
from training.recall.cases import HERE

PROSE_TEXTS = 250
LEAST_WEIGHT = 0.04

Paste = list[tuple[str, bool]]


def _pastes() -> list[Paste]:
    """`!` marks a telling line, `"` a person's words, which count as telling, and `.` the rest."""
    files = sorted((HERE / "lines").glob("*.txt"))
    pastes = (
        each
        for file in files
        for each in file.read_text("utf-8").removeprefix("===\n").split("\n===\n")
    )
    return [
        [(line[2:], line[0] != ".") for line in paste.splitlines() if line[2:].strip()]
        for paste in pastes
    ]


def _prose() -> list[Paste]:
    """What people say of their incidents, one statement to a line, in several languages."""
    chosen = random.Random(0).sample(texts.invented(), PROSE_TEXTS)
    return [[(each.text[start:end], True) for start, end, _ in each.marks[:4]] for each in chosen]


def fit_lines() -> None:
    pastes = _pastes()
    rows = [
        (traits, is_telling, number)
        for number, paste in enumerate([*pastes, *_prose()])
        for traits, (_, is_telling) in zip(traits_of([t for t, _ in paste]), paste, strict=True)
    ]
    traits, labels, owners = zip(*rows, strict=True)
    uses = Counter(trait for each in traits for trait in each)
    columns = DictVectorizer()
    given = columns.fit_transform({t: 1 for t in each if uses[t] > 2} for each in traits)
    model = LogisticRegression(C=0.5, fit_intercept=False, max_iter=500)
    folds = GroupKFold(5)
    said = cross_val_predict(model, given, labels, groups=owners, cv=folds)
    pasted, labels = np.array(owners) < len(pastes), np.array(labels)
    kept, dropped = said[pasted & labels].mean(), 1 - said[pasted & ~labels].mean()
    print(f"Of unseen pastes: telling lines kept {kept:.2f}, others dropped {dropped:.2f}")
    print(f"Of unseen prose: kept {said[~pasted].mean():.2f}")
    weights = zip(columns.feature_names_, model.fit(given, labels).coef_[0], strict=True)
    large = {trait: round(float(each), 2) for trait, each in weights if abs(each) >= LEAST_WEIGHT}
    WEIGHTS_FILE.write_text(json.dumps(large, ensure_ascii=False, indent=0) + "\n", "utf-8")
