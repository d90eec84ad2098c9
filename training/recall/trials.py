"""Projects of many sizes and languages, each with the queries that are put to it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from training.recall import cases
from training.recall.cases import LOOK_ALIKE, Case, Cases
from training.recall.library import Library, index

LANGUAGES = ("en", "de", "es", "ja", "zh")


@dataclass(frozen=True)
class Sets:
    published: str
    teams: tuple[str, ...]
    pastes: str
    stories: str


FITTING = Sets(published="123", teams=("travel", "factory"), pastes="a", stories="tuning")
HELD_OUT = Sets(published="45", teams=("school", "clinic"), pastes="b", stories="held_out")


@dataclass(frozen=True)
class Trial:
    name: str
    library: Library
    cases: list[Case]


def trials(corpus: Path, sets: Sets) -> Iterator[Trial]:
    chance = random.Random(0)
    texts, asked = cases.published(corpus, sets.published)
    library = index(texts)
    yield Trial("published", library, asked)
    for size, count in ((100, 5), (20, 10), (5, 20)):
        yield from _smaller(f"published, {size} of them", library, asked, size, count, chance)
    for name, other in zip(sets.teams, reversed(sets.teams), strict=True):
        for place, language in enumerate(LANGUAGES):
            library = index(cases.team(name, language)[0])
            own = cases.team(name, language)[1] + _strangers(cases.team(other, language))
            yield Trial(f"teams, {language}", library, own)
            foreign = "en" if place else chance.choice(LANGUAGES[1:])
            across = cases.team(name, foreign)[1] + _strangers(cases.team(other, foreign))
            yield Trial("teams, asked in another language", library, across)
    texts, asked = cases.pastes(sets.pastes)
    yield Trial("pastes", index(texts), asked)
    for label, as_facts in (("incidents", False), ("facts", True)):
        texts, asked = cases.stories(sets.stories, as_facts=as_facts)
        library = index(texts)
        yield Trial(f"short {label}", library, asked)
        for size, count in ((len(texts) // 2, 8), (5, 9), (1, 20)):
            yield from _smaller(
                f"short {label}, {size} of them", library, asked, size, count, chance
            )


def taught(corpus: Path, sets: Sets) -> Iterator[Trial]:
    """Each incident has its symptom's first wording as a cue, and is asked for in the second."""
    texts, asked = cases.published(corpus, sets.published)
    cues = {min(c.relevant): c.query for c in asked if c.kind == "symptom" and c.relevant}
    second = [case for case in asked if case.kind == "again" or case.kind == "none"]
    yield Trial("published, taught", index(texts).with_cues(cues), second)
    for name, other in zip(sets.teams, reversed(sets.teams), strict=True):
        texts, asked = cases.team(name, "en")
        cues = {min(case.relevant): case.query for case in asked if case.kind == "symptom"}
        second = [case for case in asked if case.kind != "symptom"]
        second += _strangers(cases.team(other, "en"))
        yield Trial("teams, taught", index(texts).with_cues(cues), second)
    texts, asked = cases.stories(sets.stories, as_facts=False)
    cues = {min(case.relevant): case.query for case in reversed(asked) if case.relevant}
    later = [case for case in asked if case.query not in cues.values()]
    yield Trial("short incidents, taught", index(texts).with_cues(cues), later)


def untaught(trial: Trial) -> Trial:
    return Trial(
        trial.name.replace("taught", "untaught"), trial.library.without_cues(), trial.cases
    )


def _strangers(other: Cases) -> list[Case]:
    """Another company's recurrences have no precedent here, but for a rare coincidence."""
    return [Case(case.query, frozenset(), "none") for case in other[1] if case.relevant][::2]


def _smaller(
    name: str, library: Library, asked: list[Case], size: int, count: int, chance: random.Random
) -> Iterator[Trial]:
    """Half of each project's queries are for texts that it lacks."""
    wanted = sorted({min(case.relevant) for case in asked if case.relevant})
    for _ in range(count):
        held = set(chance.sample(wanted, size))
        inside = [replace(c, relevant=c.relevant & held) for c in asked if c.relevant & held]
        inside = chance.sample(inside, min(len(inside), 40))
        outside = [case for case in asked if not case.relevant & held and case.kind != LOOK_ALIKE]
        outside = chance.sample(outside, min(len(outside), len(inside)))
        outside = [replace(case, relevant=frozenset()) for case in outside]
        yield Trial(name, library.only(sorted(held)), inside + outside)
