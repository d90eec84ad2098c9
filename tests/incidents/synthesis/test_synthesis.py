import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from incidents.demo.actions import load_demo
from incidents.graph.clusters import cluster
from tests.callers import GROUPING, Caller, drain


@pytest.fixture(scope="module")
def linked_demo(django_db_setup, django_db_blocker):
    """Grouped once for this file, inside a transaction that is rolled back."""
    with django_db_blocker.unblock(), transaction.atomic():
        project, _ = load_demo()
        drain(*GROUPING)
        yield project
        transaction.set_rollback(True)


@pytest.fixture
def demo(linked_demo, db):
    return Caller.agent(linked_demo)


def cited(statements):
    return [memory_id for statement in statements for memory_id in statement["memory_ids"]]


def test_five_lockfile_failures_are_one_pattern_and_the_other_ci_failure_stays_out(demo):
    patterns = demo.get("/api/v1/patterns/")["results"]
    lockfile = patterns[0]
    in_ci = demo.get("/api/v1/incidents/", service="web-ci", order="oldest")["results"]
    unrelated = [each for each in in_ci if "Browser tests" in each["title"]]
    assert (len(in_ci), len(unrelated)) == (6, 1)
    expected = [each["id"] for each in in_ci if each not in unrelated]
    assert [each["id"] for each in lockfile["incidents"]] == expected
    cause = lockfile["likely_causes"][0]
    assert (cause["tally"], len(cause["memory_ids"])) == ("4 of 5 had this cause", 4)
    assert "lockfile was out of sync" in cause["text"] and cause["text"][:40] in lockfile["summary"]
    assert lockfile["dead_ends"][0]["tally"].startswith("ruled out every time")
    assert demo.get(f"/api/v1/patterns/{expected[-1]}/")["id"] == lockfile["id"]
    demo.get(f"/api/v1/patterns/{unrelated[0]['id']}/", status=404)
    by_time = demo.get("/api/v1/patterns/", order="time_lost")["results"]
    lost = [pattern["minutes_lost"] for pattern in by_time]
    assert lost == sorted(lost, reverse=True) and lost[0] > 0


def test_statements_count_current_facts_only(demo):
    cause = demo.get("/api/v1/patterns/")["results"][0]["likely_causes"][0]
    demo.post(f"/api/v1/memories/{cause['memory_ids'][-1]}/archive/")
    after = demo.get("/api/v1/patterns/")["results"][0]["likely_causes"][0]
    assert after["tally"] == "3 of 5 had this cause"


def test_recall_opens_with_a_briefing_unless_nothing_matches(demo):
    briefing = demo.recall("pnpm install fails in CI, lockfile is not up to date")["briefing"]
    assert briefing["likely_causes"][0]["count"] >= 3
    assert "pnpm install" in briefing["fixes_that_worked"][0]["text"]
    assert briefing["check_first"] and briefing["dead_ends"]
    assert demo.recall("which wine goes with grilled fish")["briefing"] is None


@pytest.mark.parametrize("form", ["structured", "narrative", "timeline", "status-report"])
def test_a_digest_of_free_text_covers_that_service_and_no_other(demo, form):
    service = demo.recall("spring sale 503s")["incidents"][0]["service"]
    decision = demo.add("Orders are written to the primary only.", "decision", service=service)
    gotcha = demo.add("The pool size is per worker, not per pod.", "gotcha", service=service)
    demo.add("The connection pool here is shared with reports.", "gotcha", service="warehouse")
    query = "orders time out waiting for a database connection"
    digest = demo.post("/api/v1/digest/", {"query": query, "format": form})

    sections = {section["title"]: section["statements"] for section in digest["sections"]}
    assert digest["service"] == service and sections["Root causes"] and sections["Fixes"]
    assert decision["id"] in cited(sections["Decisions"]) and gotcha["id"] in cited(
        sections["Gotchas"]
    )
    own = {fact["id"] for fact in demo.get("/list", service=service, limit=1000)["results"]}
    assert {each for statements in sections.values() for each in cited(statements)} <= own
    for words in ("written to the primary only", "per worker", "connection pool", "INC-"):
        assert words in digest["text"]
    assert "shared with reports" not in digest["text"]


def test_a_digest_says_when_nothing_is_known(demo):
    for subject in ({"query": "which wine goes with grilled fish"}, {"service": "no-such-thing"}):
        digest = demo.post("/api/v1/digest/", subject)
        assert digest["text"].startswith("Nothing is known") and digest["sections"] == []


def test_synthesis_takes_as_many_queries_for_much_as_for_little(demo):
    def queries(path, **query):
        with CaptureQueriesContext(connection) as made:
            demo.get(path, **query)
        return len(made)

    # The wording of failed fixes is read only where there are any, so the little gets one too.
    latest = demo.get("/api/v1/patterns/", limit=1)["results"][0]["incidents"][-1]
    fix = demo.get("/list", kind="fix", order="occurred")["results"][0]
    attempt = {"symptom": "It fails again", "reused_fix": fix["id"], "outcome": "failed"}
    demo.post(f"/api/v1/incidents/{latest['id']}/attempts/", attempt)
    assert queries("/api/v1/patterns/", limit=1) == queries("/api/v1/patterns/", limit=50)
    assert queries("/api/v1/recap/", recent="5w") == queries("/api/v1/recap/", recent="99w")


def test_one_good_link_does_not_chain_two_groups():
    def clique(nodes):
        return [(a, b, 0.8) for a in nodes for b in nodes if a < b]

    groups = cluster([*clique("abcd"), *clique("wxyz"), ("d", "w", 0.7), ("a", "q", 0.6)], 0.5)
    assert sorted("".join(sorted(group)) for group in groups) == ["abcd", "wxyz"]


def test_a_large_group_holds_together_on_sparse_links():
    hubs = range(8)
    edges = [(node, hub, 0.9) for node in range(60) for hub in hubs if node != hub]
    assert [len(group) for group in cluster(edges, 0.5)] == [60]
