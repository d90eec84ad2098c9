"""Incidents and attempts under PerfMemory's field names."""

import json
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from pydantic_core import to_jsonable_python

from incidents.graph.related import RelatedAttempt
from incidents.models import Incident
from incidents.record.attempt_replies import AttemptOut
from incidents.synthesis.stats import IN_PROGRESS
from memory.models import Kind, Memory
from precedent.gateways.mcp.quotes import count_tokens, shortened
from precedent.gateways.mcp.tools import Answer
from precedent_client.marker import QUOTED_DATA

Json = dict[str, Any]

TEST_FIELDS = ("test_case_id", "test_case_name", "test_step_id", "test_step_name")
# Below what agents accept from a tool. Skills have no argument by which to choose it.
MOST_TOKENS = 20_000
_TEXT_LENGTHS = (4000, 1000, 300, 100)
_ENV_TYPES = ("dev", "qa", "uat", "staging", "perf", "prod")
_PATTERN_FIELDS = ("fix_type", "error_category", "response_code", "component_type")
_ENRICHED_FIELDS = (
    *("symptom_text", "diagnosis", "fix_description", "sampler_name", "api_endpoint"),
    *("confirmed_count", "is_verified", "test_case_id", "test_case_name"),
)


def success(**fields: Any) -> Answer:
    result = to_jsonable_python({"status": "OK", **fields})
    return Answer(json.dumps(result, ensure_ascii=False), result)


def quotation(**fields: Any) -> Answer:
    """A result that carries stored text. To fit the budget, texts are cut; no row is dropped."""
    answer = success(notice=QUOTED_DATA, **fields)
    for most in _TEXT_LENGTHS:
        if len(answer.text) <= MOST_TOKENS or count_tokens(answer.text) <= MOST_TOKENS:
            break
        notice = f"{QUOTED_DATA} Texts are cut to {most} characters, as the result is long."
        answer = success(notice=notice, **_cut(fields, most))
    return answer


def _cut(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {name: _cut(each, most) for name, each in value.items()}
    if isinstance(value, list):
        return [_cut(each, most) for each in value]
    return shortened(value, most) if isinstance(value, str) else value


def failure(detail: str, /, **empty: Any) -> Answer:
    """PerfMemory reports a failure as an ordinary result."""
    return success(status="ERROR", message=detail, **empty)


def env_type(incident: Incident) -> str:
    environment = incident.environment.lower()
    return str(
        incident.details.get("env_type") or (environment if environment in _ENV_TYPES else "")
    )


def system_fields(incident: Incident) -> Json:
    return {
        "system_under_test": incident.system,
        "system_alias": incident.details.get("system_alias", ""),
        "service_name": incident.service.name if incident.service else "",
        "environment": incident.environment or None,
        "env_type": env_type(incident),
        "auth_flow_type": incident.details.get("auth_flow_type"),
    }


def session(incident: Incident, entries: Sequence[Memory], attempt_count: int) -> Json:
    return {
        "id": incident.pk,
        **system_fields(incident),
        "test_run_id": incident.details.get("test_run_id", incident.label),
        "script_name": incident.details.get("script_name"),
        "auth_alias": incident.details.get("auth_alias", ""),
        "total_iterations": attempt_count,
        "final_outcome": IN_PROGRESS if incident.is_open else incident.outcome or "unknown",
        "resolution_attempt_id": incident.resolving_attempt_id,
        "created_by": incident.details.get("created_by", incident.author),
        "notes": "\n".join(fact.text for fact in entries if fact.kind == Kind.NOTE) or None,
        "started_at": incident.occurred_at,
        "completed_at": incident.ended_at,
        "created_at": incident.recorded_at,
    }


def attempt(tried: AttemptOut) -> Json:
    optional = {
        **{name: getattr(tried, name) for name in (*_PATTERN_FIELDS, "severity", "diagnosis")},
        "hostname": tried.host,
        "api_endpoint": tried.endpoint,
        "fix_description": tried.fix,
        "sampler_name": tried.details.get("sampler_name"),
        "manifest_excerpt": tried.details.get("manifest_excerpt"),
    }
    return {
        "id": tried.id,
        "session_id": tried.incident_id,
        "iteration_number": tried.iteration,
        "symptom_text": tried.symptom,
        "outcome": tried.outcome,
        **{name: value or None for name, value in optional.items()},
        **{name: tried.details.get(name, "") for name in TEST_FIELDS},
        "embedding_model": settings.EMBEDDING_MODEL,
        "is_verified": tried.verified,
        "is_active": tried.active,
        "confirmed_count": tried.confirmed_count,
        "created_at": tried.created_at,
    }


def linked(related: RelatedAttempt, *, enrich: bool) -> Json:
    """An attempt that the graph led to."""
    fields = attempt(related)
    short = {"attempt_id": related.id, "project": related.system or related.project}
    short |= {name: fields[name] for name in (*_PATTERN_FIELDS, "outcome")}
    if not enrich:
        return short
    about = {"system_alias": related.system_alias, "service_name": related.service or ""}
    return short | {name: fields[name] for name in _ENRICHED_FIELDS} | about
