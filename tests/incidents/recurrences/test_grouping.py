from itertools import combinations

import numpy as np

from incidents.recurrences.grouping import group_incidents
from memory.search.encoders.base import unit_length

WIDTH = 256


def around(centre, count, cosine, chance):
    """Unit vectors whose cosines with one another are about `cosine`."""
    noise = unit_length(chance.normal(size=(count, WIDTH)))
    return unit_length(cosine**0.5 * centre + (1 - cosine) ** 0.5 * noise).astype(np.float32)


def settle(causes, symptoms, truth):
    """Regroups as the worker does, with a judge that knows the truth."""
    verdicts = {}
    while True:
        found = group_incidents(causes, symptoms, [0] * len(causes), verdicts)
        asked = {pair for pair in found.worth_judging if causes[list(pair)].any(axis=1).all()}
        if asked <= verdicts.keys():
            return sorted(found.groups), len(verdicts)
        verdicts |= {(a, b): 3.0 if truth[a] == truth[b] else -3.0 for a, b in asked}


def test_two_tight_halves_of_one_cause_join_and_a_look_alike_stays_out():
    chance = np.random.default_rng(0)
    centres = around(unit_length(chance.normal(size=WIDTH)), 3, 0.4, chance)
    causes = np.vstack([around(centre, 8, 0.8, chance) for centre in centres])
    groups, _ = settle(causes, around(centres[0], 24, 0.9, chance), "a" * 16 + "b" * 8)
    assert groups == [list(range(16)), list(range(16, 24))]


def test_repeats_without_a_cause_join_by_symptom_but_never_join_two_causes():
    chance = np.random.default_rng(1)
    centre, *two = unit_length(chance.normal(size=(3, WIDTH)))
    causes = np.vstack([*two, np.zeros((300, WIDTH))]).astype(np.float32)
    (group,), _ = settle(causes, around(centre, 302, 0.9, chance), "ab")
    assert len(group) == 301


def test_the_judge_sees_a_few_pairs_for_each_incident_however_large_the_group():
    chance = np.random.default_rng(2)
    causes = around(unit_length(chance.normal(size=WIDTH)), 300, 0.4, chance)
    groups, judged = settle(causes, causes, "a" * 300)
    assert groups == [list(range(300))]
    assert judged < 6 * 300


def test_the_jargon_of_one_team_among_others_is_no_shared_cause():
    chance = np.random.default_rng(3)
    team = around(unit_length(chance.normal(size=WIDTH)), 20, 0.35, chance)
    causes = np.vstack([team, unit_length(chance.normal(size=(60, WIDTH)))]).astype(np.float32)
    undecided = dict.fromkeys(combinations(range(20), 2), 0.0)
    assert group_incidents(causes, causes, [0] * 20 + [1] * 60, undecided).groups == []
