from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from incidents.recall.problems import problems_among
from incidents.synthesis.patterns.replies import trend_of
from tests.callers import GROUPING, drain

LOCKFILES = [
    ("The lockfile was out of sync with package.json", "Regenerated the lockfile"),
    ("someone bumped a dependency and never committed the updated lock", "committed the lock"),
    ("A merge left pnpm-lock.yaml disagreeing with the manifest", "Ran pnpm install and pushed"),
    ("package.json was edited by hand, so frozen-lockfile refused to install", "Updated the lock"),
    ("stale yarn.lock after the renovate branch was rebased", "rebuilt yarn.lock"),
]
FULL_DISK = ("The runner's disk had filled with old images", "Pruned the images")


def file(api, title, cause, fix, **fields):
    return api.file(title, service="web-ci", root_cause=cause, fix=fix, **fields)


def patterns(api):
    drain(*GROUPING)
    listed = api.get("/api/v1/patterns/")["results"]
    return [[each["number"] for each in pattern["incidents"]] for pattern in listed]


def file_two_patterns(api):
    filed = [file(api, "Builds are red", *each) for each in [LOCKFILES[0]] * 3 + [FULL_DISK] * 2]
    assert patterns(api) == [[1, 2, 3], [4, 5]]
    return filed


def first_tally(api, part):
    return api.get("/api/v1/patterns/INC-1/")[part][0]["tally"]


def test_one_cause_in_five_wordings_is_one_pattern_in_every_view(api):
    for number, (cause, fix) in enumerate([*LOCKFILES, FULL_DISK]):
        file(api, ("Builds are red", "Install step fails", "Cannot merge")[number % 3], cause, fix)
    assert patterns(api) == [[1, 2, 3, 4, 5]]
    (cause,) = api.get("/api/v1/patterns/INC-1/")["likely_causes"]
    assert cause["tally"] == "5 of 5 had this cause"
    digest = api.post("/api/v1/digest/", {"service": "web-ci", "max_sources": 4})
    assert digest["sections"][0]["statements"][0]["tally"] == "seen 5 times"


def test_a_corrected_cause_leaves_its_pattern(api):
    filed = [file(api, "Builds are red", *LOCKFILES[0]) for _ in range(2)]
    assert patterns(api) == [[1, 2]]
    for entry, text in zip(filed[1]["entries"], FULL_DISK, strict=True):
        api.put("/update", {"memory_id": entry["id"], "text": text})
    assert patterns(api) == []


def test_sixty_repeats_of_an_alert_are_all_counted(api):
    for number in range(60):
        api.file(
            f"DiskAlmostFull on node-{number}",
            service="fleet",
            warning_signs=["It pages at night."],
        )
    assert [len(each) for each in patterns(api)] == [60]
    digest = api.post("/api/v1/digest/", {"service": "fleet", "max_sources": 5})
    assert "the latest 50 of 60 incidents" in digest["text"] and "seen 60 times" in digest["text"]


@pytest.mark.parametrize(
    ("other", "tally"),
    [
        ("bumped the connection pool up to 50", "worked twice"),
        ("Raise the connection pool size to 100", "worked once"),
    ],
)
def test_a_fix_counts_twice_only_if_review_would_call_it_the_same(api, other, tally):
    for fix in ("Raised the pool size to 50", other):
        file(api, "Requests queue", "The connection pool was exhausted", fix)
    assert patterns(api) == [[1, 2]]
    assert api.get("/api/v1/patterns/1/")["fixes_that_worked"][0]["tally"] == tally


def test_a_briefing_adds_up_only_the_same_problem(api):
    for cause, fix in LOCKFILES[:2]:
        file(api, "The install step fails in CI", cause, fix)
    file(api, "No space left during the install step in CI", *FULL_DISK)
    drain(*GROUPING)
    reply = api.recall("the install step fails in CI, lockfile")
    assert [hit["weak"] for hit in reply["incidents"]] == [False] * 3
    assert reply["briefing"]["likely_causes"][0]["tally"] == "2 of 2 had this cause"


def test_what_a_lead_says_outlasts_regrouping_and_can_be_undone(api, lead):
    for cause, fix in (LOCKFILES[0], LOCKFILES[0], LOCKFILES[0], FULL_DISK):
        file(api, "Builds are red", cause, fix)
    assert patterns(api) == [[1, 2, 3]]
    lead.patch("/api/v1/patterns/INC-1/", {"name": "Lock drift"})
    lead.post("/api/v1/patterns/INC-1/incidents/", {"incident": "INC-4"})
    removal = lead.delete("/api/v1/patterns/INC-1/incidents/INC-1/")
    assert [each["number"] for each in removal["pattern"]["incidents"]] == [2, 3, 4]
    file(api, "Red again", *LOCKFILES[0])
    assert patterns(api) == [[2, 3, 4, 5]]
    assert api.get("/api/v1/patterns/INC-5/")["title"] == "Lock drift"
    api.post(f"/api/v1/changes/{removal['change_id']}/undo/", status=403)
    lead.post(f"/api/v1/changes/{removal['change_id']}/undo/")
    assert patterns(api) == [[1, 2, 3, 4, 5]]


def test_an_incident_that_a_lead_moves_takes_no_other_with_it(api, lead):
    file_two_patterns(api)
    lead.post("/api/v1/patterns/INC-4/incidents/", {"incident": "INC-3"})
    assert sorted(patterns(api)) == [[1, 2], [3, 4, 5]]
    assert lead.delete("/api/v1/patterns/INC-1/incidents/INC-2/")["pattern"] is None


def test_a_lone_incident_joins_the_pattern_of_the_one_it_is_paired_with(api, lead):
    for cause, fix in (LOCKFILES[0], LOCKFILES[0], FULL_DISK):
        file(api, "Builds are red", cause, fix)
    drain(*GROUPING)
    lead.post("/api/v1/patterns/INC-3/incidents/", {"incident": "INC-1"})
    assert patterns(api) == [[1, 2, 3]]


def test_a_member_whose_cause_changes_brings_no_strangers_into_a_named_pattern(api, lead):
    filed = file_two_patterns(api)
    lead.patch("/api/v1/patterns/INC-1/", {"name": "Lock drift"})
    for entry, text in zip(filed[2]["entries"], FULL_DISK, strict=True):
        api.put("/update", {"memory_id": entry["id"], "text": text})
    assert sorted(patterns(api)) == [[1, 2, 3], [4, 5]]
    assert first_tally(api, "likely_causes") == "2 of 3 had this cause"


def test_a_recurrence_link_does_not_make_two_causes_one(api):
    file_two_patterns(api)
    closeout = {"title": "Builds are red again", "recurrence_of": ["INC-1", "INC-4"]}
    api.post("/api/v1/closeouts/", closeout)
    assert patterns(api) == [[1, 2, 3, 4, 5, 6]]
    assert first_tally(api, "likely_causes") == "3 of 6 had this cause"


def test_what_a_lead_said_of_an_incident_holds_for_the_one_it_is_merged_into(api, lead):
    file_two_patterns(api)
    lead.delete("/api/v1/patterns/INC-1/incidents/INC-3/")
    file(api, "Builds are red", *LOCKFILES[0])
    lead.post("/api/v1/incidents/INC-3/merge/", {"into": "INC-6"})
    assert sorted(patterns(api)) == [[1, 2], [4, 5]]


def test_an_incident_that_was_taken_out_is_not_counted_with_a_later_recurrence(api, lead):
    filed = file_two_patterns(api)
    lead.delete("/api/v1/patterns/INC-1/incidents/INC-3/")
    two = [UUID(each["id"]) for each in (filed[2], file(api, "Red again", *LOCKFILES[0]))]
    drain(*GROUPING)
    assert len(set(problems_among(two).keys.values())) == 2


def test_vague_wordings_do_not_join_two_values(api):
    vague = ("Raised the pool size", "Increased the pool size")
    for fix in ("Raised the pool size to 50", "Raised the pool size to 100", *vague):
        file(api, "Requests queue", "The connection pool was exhausted", fix)
    drain(*GROUPING)
    assert first_tally(api, "fixes_that_worked") == "worked 3 times"


def test_the_page_says_while_incidents_are_still_being_grouped(api, lead):
    file(api, "Builds are red", *FULL_DISK)
    address = f"/p/{api.project.slug}/patterns/"
    assert b"still being grouped" in lead.browser.get(address).content
    drain(*GROUPING)
    assert b"still being grouped" not in lead.browser.get(address).content


@pytest.mark.parametrize(
    ("days_ago", "direction"),
    [
        ((300, 60, 30, 5), "rising"),
        ((300, 200, 100, 1), "steady"),
        ((300, 280, 250, 240), "falling"),
        ((300, 1), "unknown"),
        ((1, 1, 0, 0), "unknown"),
    ],
)
def test_trends(days_ago, direction):
    now = datetime(2026, 6, 1, tzinfo=UTC)
    assert trend_of([now - timedelta(days) for days in days_ago], now).direction == direction
