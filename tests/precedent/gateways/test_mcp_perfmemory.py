"""PerfMemory's store, search, ingest and maintenance workflows, on both transports."""

import json

import pytest

from precedent.gateways.mcp.perfmemory.results import MOST_TOKENS
from precedent.gateways.mcp.quotes import count_tokens
from tests.precedent.gateways.mcp_clients import mcp_agent

SYMPTOM = "POST /checkout returns 403 invalid csrf token on the second loop"
ERROR = {"error_category": "Correlation Error", "response_code": "403"}
CURE = {
    "fix_description": "Extract csrf_token from the cart page",
    "fix_type": "add_extractor",
    "component_type": "regex_extractor",
}
MATCH_FIELDS = """attempt_id session_id iteration_number symptom_text diagnosis fix_description
    fix_type outcome error_category severity hostname sampler_name api_endpoint component_type
    confirmed_count is_verified system_under_test environment auth_flow_type similarity system_alias
    service_name test_case_id test_case_name test_step_id test_step_name env_type source
    combined_score"""


on_both_transports = pytest.mark.parametrize("transport", ["http", "stdio"])


@pytest.fixture
def transport():
    return "http"


@pytest.fixture
def agent(connected, transport):
    with mcp_agent(connected, transport, tools="perfmemory") as agent:
        yield agent


def start(agent, system, **fields):
    return agent.ok("store_debug_session", system_under_test=system, test_run_id="run-1", **fields)[
        "session_id"
    ]


def attempt(agent, session, outcome, number=1, symptom=SYMPTOM, **fields):
    return agent.ok(
        "store_debug_attempt",
        session_id=session,
        iteration_number=number,
        symptom_text=symptom,
        outcome=outcome,
        **ERROR | fields,
    )


@on_both_transports
def test_store_search_confirm_and_archive(agent, live):
    session = start(
        agent,
        "shop",
        environment="qa",
        script_name="checkout.jmx",
        notes="First look",
        created_by=None,
    )
    attempt(agent, session, "failed", fix_description="Raise the think time")
    live.settle()
    found = agent.ok("find_similar_attempts", symptom_text=SYMPTOM)
    assert (found["recommendation"], found["matches"][0]["outcome"]) == (
        "review_suggestions",
        "failed",
    )

    worked = attempt(agent, session, "resolved", 2, **CURE, sampler_name="Pay")["attempt_id"]
    closed = agent.ok(
        "close_debug_session",
        session_id=session,
        final_outcome="resolved",
        resolution_attempt_id=worked,
        notes="Done",
    )
    assert closed["total_iterations"] == 2
    live.settle()
    found = agent.ok(
        "find_similar_attempts", symptom_text=SYMPTOM, system_under_test="shop", top_k=1
    )
    [match] = found["matches"]
    assert (found["recommendation"], match["attempt_id"]) == ("apply_known_fix", worked)
    assert (match["fix_description"], match["env_type"]) == (CURE["fix_description"], "qa")
    assert match.keys() >= set(MATCH_FIELDS.split())
    assert (
        agent.ok("find_similar_attempts", symptom_text=SYMPTOM, system_under_test="bank")["matches"]
        == []
    )

    again = attempt(agent, start(agent, "bank"), "failed", matched_attempt_id=worked)
    assert (again["new_confirmed_count"], again["graph_embedding_edges"]) == (1, 2)
    again = attempt(agent, start(agent, "post"), "resolved", matched_attempt_id=worked)
    assert (again["confirmed_match_id"], again["new_confirmed_count"]) == (worked, 2)

    assert "waits for a lead" in agent.ok("verify_attempt", attempt_id=worked)["message"]
    agent.ok("archive_attempt", attempt_id=worked, reason="The page changed")
    live.settle()
    everywhere = [
        agent.ok(
            "find_similar_attempts", symptom_text=SYMPTOM, error_category=ERROR["error_category"]
        ),
        agent.ok("find_cross_project_patterns", **ERROR),
        agent.ok("get_related_issues", attempt_id=again["attempt_id"]),
    ]
    assert worked not in json.dumps(everywhere)
    detail = agent.ok("get_session_detail", session_id=session)
    assert [each["is_active"] for each in detail["attempts"]] == [True, False]
    assert detail["session"]["notes"] == "First look\nDone"
    stats = agent.ok("get_memory_stats")
    assert (stats["total_attempts"], stats["active_count"]) == (4, 3)
    assert stats["by_outcome"] == {"resolved": 1, "in_progress": 2}
    assert agent.ok("list_sessions", final_outcome="in_progress")["count"] == 2
    assert [each["id"] for each in agent.ok("list_sessions", env_type="qa")["sessions"]] == [
        session
    ]


def test_patterns_cross_systems_and_a_category_alone_is_no_known_fix(agent, live):
    worked = attempt(agent, start(agent, "shop"), "resolved", **CURE)["attempt_id"]
    other = attempt(
        agent, start(agent, "bank"), "failed", symptom="Transfer form rejects the view state"
    )
    assert other["graph_cross_project_edges"] == 1
    live.settle()

    [match] = agent.ok("find_cross_project_patterns", **ERROR, current_project="bank")["matches"]
    assert (match["attempt_id"], match["project"]) == (worked, "shop")
    assert (match["graph_path"], match["symptom_text"]) == (
        "ErrorPattern(Correlation Error/403)",
        SYMPTOM,
    )
    assert agent.ok("find_cross_project_patterns", **ERROR, current_project="shop")["matches"] == []

    related = agent.ok("get_related_issues", attempt_id=worked, enrich=False)
    assert (related["error_patterns"], related["fix_patterns"][0]["fix_type"]) == (
        [ERROR],
        "add_extractor",
    )
    assert [each["attempt_id"] for each in related["neighbors"]] == [other["attempt_id"]]

    found = agent.ok(
        "find_similar_attempts",
        symptom_text="Printer out of toner",
        error_category=ERROR["error_category"],
    )
    assert found["recommendation"] == "no_match"
    assert [(each["source"], each["combined_score"]) for each in found["matches"]] == [
        ("graph", 0.4)
    ]


def test_a_long_result_is_cut_to_its_budget_and_keeps_every_row(agent):
    session = start(agent, "shop")
    for number in range(3):
        attempt(agent, session, "failed", number, manifest_excerpt="a log line; " * 2500)
    result = agent.call("get_session_detail", session_id=session)
    assert count_tokens(result.content[0].text) <= MOST_TOKENS
    assert "cut to 4000" in result.structured_content["notice"]
    assert [each["symptom_text"] for each in result.structured_content["attempts"]] == [SYMPTOM] * 3


@on_both_transports
def test_a_person_ingests_lessons_as_verified(connected, live, live_project, transport):
    connected.use(live.url, live.new_key(live_project, owner=live.new_member(live_project)))
    with mcp_agent(connected, transport, "legacy") as agent:
        session = start(agent, "shop")
        lesson = attempt(agent, session, "resolved", **CURE | {"fix_type": "reboot"})
        assert "fix_type" in lesson["taxonomy_warnings"][0]
        agent.ok("verify_attempt", attempt_id=lesson["attempt_id"])
        agent.ok("close_debug_session", session_id=session, final_outcome="resolved")
        assert agent.ok("get_memory_stats", system_under_test="shop")["verified_count"] == 1


def test_a_failure_is_an_ordinary_result_with_its_empty_fields(agent):
    missing = agent.call("get_session_detail", session_id="INC-9")
    assert not missing.is_error
    assert json.loads(missing.content[0].text) == {
        "status": "ERROR",
        "message": "No such incident.",
        "session": {},
        "attempts": [],
    }
    blank = agent.call("find_similar_attempts", symptom_text=" ").structured_content
    assert (blank["status"], blank["recommendation"], blank["matches"]) == ("ERROR", "no_match", [])
    strict = agent.call(
        "store_debug_session",
        system_under_test="s",
        test_run_id="1",
        auth_flow_type="magic",
        strict_taxonomy=True,
    )
    assert "auth_flow_type" in strict.structured_content["message"]
