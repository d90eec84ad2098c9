from collections import Counter
from typing import Annotated
from uuid import UUID

from pydantic import Field

from accounts.actor import Actor
from foundation.schema import Input, Label, Name, Text, within
from incidents.graph.related import Reach, related_to_attempt
from incidents.graph.shared import SharedQuery, shared_patterns
from incidents.graph.walk import MOST_HOPS
from incidents.recall.attempts import AttemptHit, similar_attempts
from incidents.recall.schemas import RecallRequest
from incidents.record.attempt_replies import present_attempts
from incidents.record.entries import entries_of
from incidents.record.queries import (
    IncidentQuery,
    attempts_in,
    filter_test_runs,
    get_incident,
)
from incidents.record.schemas import Code
from incidents.record.status import OPEN_STATUSES
from incidents.synthesis.stats import IN_PROGRESS, StatsQuery, stats
from memory.access_log import log_delivery, log_read
from precedent.gateways.mcp.perfmemory import results
from precedent.gateways.mcp.perfmemory.results import Json, quotation, success
from precedent.gateways.mcp.tools import Answer

# PerfMemory's weights for `combined_score`.
_SIMILARITY_SHARE, _GRAPH_SHARE = 0.6, 0.4
Hops = Annotated[int, Field(ge=1, le=MOST_HOPS)]


class OneSystem(Input):
    system_under_test: Label = ""


class WithinSystem(OneSystem):
    system_alias: Label = ""
    service_name: Label = ""


class SimilarSearch(WithinSystem):
    symptom_text: Annotated[Text, within("MAX_QUERY_BYTES")]
    error_category: Label = ""
    top_k: int = Field(5, ge=1, le=100)
    threshold: float | None = Field(None, ge=0, le=1, description="The least similarity; 0.60.")


class SessionSearch(WithinSystem):
    environment: Label = ""
    env_type: Label = ""
    final_outcome: Label = ""
    limit: int = Field(20, ge=1, le=1000)


class OneSession(Input):
    session_id: Name


class PatternSearch(Input):
    error_category: Name
    current_project: Label = Field("", description="The system to leave out.")
    response_code: Code = ""
    fix_type: Label = ""
    max_hops: Hops = 2
    limit: int = Field(5, ge=1, le=100)
    enrich: bool = True


class Neighbourhood(Input):
    attempt_id: UUID
    max_hops: Hops = 2
    include_same_project: bool = True
    enrich: bool = True


def find_similar_attempts(actor: Actor, arguments: SimilarSearch) -> Answer:
    """Earlier attempts with a similar symptom. Call it before debugging. With apply_known_fix,
    the first match holds a fix that worked; a match whose outcome is failed is a dead end.
    """
    request = RecallRequest(
        query=arguments.symptom_text,
        limit=arguments.top_k,
        system=arguments.system_under_test or None,
        service=arguments.service_name or None,
        error_category=arguments.error_category or None,
    )
    found = similar_attempts(actor, request, arguments.threshold, arguments.system_alias)
    matches = [_match(hit, arguments.error_category) for hit in found.hits]
    answer = quotation(
        matches_found=len(matches), matches=matches, recommendation=found.recommendation
    )
    log_delivery(actor, found.recall_id, answer.text)
    return answer


def _match(hit: AttemptHit, category: str) -> Json:
    score = _SIMILARITY_SHARE * (hit.score or 0) + _GRAPH_SHARE * (hit.source != "vector")
    found: Json = {"source": hit.source, "combined_score": round(score, 4)}
    if hit.source != "vector":
        found["graph_path"] = f"ErrorPattern({category})"
    if hit.incident is None:
        return results.linked(hit.attempt, enrich=False) | found
    fields = results.attempt(hit.attempt) | results.system_fields(hit.incident)
    del fields["manifest_excerpt"]
    return {
        "attempt_id": fields.pop("id"),
        **fields,
        "similarity": hit.score,
        "disputed": hit.disputed,
        **found,
    }


def list_sessions(actor: Actor, arguments: SessionSearch) -> Answer:
    """Debug sessions, newest first."""
    is_open = arguments.final_outcome == IN_PROGRESS
    query = IncidentQuery(
        system=arguments.system_under_test or None,
        service=arguments.service_name or None,
        environment=arguments.environment or None,
        outcome=None if is_open else arguments.final_outcome or None,
        status=list(OPEN_STATUSES) if is_open else [],
    )
    incidents = filter_test_runs(actor, query, arguments.system_alias, arguments.env_type)
    shown = list(incidents[: arguments.limit])
    ids, entries = [incident.pk for incident in shown], entries_of(shown)
    tried = Counter(attempts_in(ids).values_list("symptom__thread", flat=True))
    log_read(
        actor,
        "list incidents",
        [],
        threads=ids,
        filters=arguments.model_dump(exclude_defaults=True),
    )
    sessions = [results.session(each, entries[each.pk], tried[each.pk]) for each in shown]
    return quotation(count=len(sessions), sessions=sessions)


def get_session_detail(actor: Actor, arguments: OneSession) -> Answer:
    """A debug session with all its attempts in order, archived ones included."""
    incident, entries = get_incident(actor, arguments.session_id)
    attempts = [
        results.attempt(each) for each in present_attempts(list(attempts_in([incident.pk])))
    ]
    return quotation(session=results.session(incident, entries, len(attempts)), attempts=attempts)


def get_memory_stats(actor: Actor, arguments: OneSystem) -> Answer:
    """Counts of sessions and attempts, overall or for one system."""
    counts = stats(actor, StatsQuery(system=arguments.system_under_test or None))
    return success(
        total_sessions=counts.sessions,
        total_attempts=counts.attempts,
        by_system={system: tally.sessions for system, tally in counts.by_system.items()},
        by_outcome=counts.outcomes,
        verified_count=counts.verified_attempts,
        active_count=counts.active_attempts,
    )


def find_cross_project_patterns(actor: Actor, arguments: PatternSearch) -> Answer:
    """Fixes that worked for this kind of error in other systems, and in projects that share."""
    query = SharedQuery(**{name: value for name, value in arguments if value and name != "enrich"})
    own_pattern = f"ErrorPattern({arguments.error_category}/{arguments.response_code or '*'})"
    matches = [
        results.linked(match, enrich=arguments.enrich)
        | {
            "graph_path": own_pattern
            if len(match.path) == 1
            else f"SIMILAR_TO(hops<={query.max_hops})"
        }
        for match in shared_patterns(actor, query).matches
    ]
    return quotation(matches_found=len(matches), matches=matches)


def get_related_issues(actor: Actor, arguments: Neighbourhood) -> Answer:
    """The attempts linked to one attempt, with its error and fix patterns."""
    reach = Reach(max_hops=arguments.max_hops)
    elsewhere = not arguments.include_same_project
    found = related_to_attempt(actor, arguments.attempt_id, reach, in_other_systems=elsewhere)
    return quotation(
        attempt_id=found.attempt_id,
        project=found.system,
        error_patterns=found.error_patterns,
        fix_patterns=found.fix_patterns,
        neighbors=[results.linked(each, enrich=arguments.enrich) for each in found.related],
    )
