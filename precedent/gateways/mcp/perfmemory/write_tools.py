from typing import Annotated, Any
from uuid import UUID

from django.conf import settings
from pydantic import BeforeValidator, Field

from accounts.actor import Actor
from foundation.errors import Invalid
from foundation.schema import Input, Label, Line, Name, parse
from incidents.graph.queries import count_same_error_elsewhere, count_similar_elsewhere
from incidents.models import Status
from incidents.record import actions, queries
from incidents.record.actions.file import file_incident
from incidents.record.actions.progress import close_incident
from incidents.record.attempt_replies import present_attempt
from incidents.record.queries import attempts_in
from incidents.record.schemas import Closing, Code, NewAttempt, NewIncident
from memory.facts.schemas import Evidence, FactText
from memory.models import Kind
from memory.store.trust import verification_notice
from precedent.gateways.mcp.perfmemory.results import TEST_FIELDS, success
from precedent.gateways.mcp.tools import Answer

OptionalId = Annotated[UUID | None, BeforeValidator(lambda value: value or None)]

# PerfMemory's documented values. Others are stored too, with a warning.
_TAXONOMY = {
    "outcome": "resolved failed environment_issue test_data_issue authentication_issue "
    "needs_investigation",
    "severity": "Critical High Medium",
    "fix_type": "add_extractor move_extractor edit_request_body edit_header edit_correlation other",
    "component_type": "json_extractor regex_extractor jsr223_postprocessor jsr223_preprocessor "
    "http_sampler test_plan other",
    "auth_flow_type": "none oauth_auth_code oauth_pkce oauth_client_credentials saml entra_id msal "
    "basic api_key bearer custom_sso token_chain other",
}
_SESSION_DETAILS = (
    "test_run_id",
    "script_name",
    "auth_flow_type",
    "created_by",
    "system_alias",
    "auth_alias",
)


class NewSession(Input):
    system_under_test: Name
    test_run_id: Code = Field(min_length=1)
    script_name: Line = ""
    auth_flow_type: Label = ""
    environment: Label = ""
    created_by: Label = ""
    notes: Evidence = ""
    system_alias: Label = ""
    service_name: Label = ""
    auth_alias: Label = ""
    strict_taxonomy: bool = Field(False, description="Refuse an undocumented auth_flow_type.")


class NewDebugAttempt(Input):
    session_id: Name
    iteration_number: int = Field(ge=0, le=10**6)
    symptom_text: FactText
    outcome: Name = Field(description=_TAXONOMY["outcome"])
    error_category: Label = ""
    severity: Label = ""
    response_code: Code = ""
    hostname: Line = ""
    sampler_name: Line = ""
    api_endpoint: Line = ""
    diagnosis: Evidence = ""
    fix_description: Evidence = ""
    fix_type: Label = ""
    component_type: Label = ""
    manifest_excerpt: Evidence = ""
    matched_attempt_id: OptionalId = Field(
        None, description="The earlier attempt whose fix was tried."
    )
    test_case_id: Code = ""
    test_case_name: Line = ""
    test_step_id: Code = ""
    test_step_name: Line = ""


class SessionEnd(Input):
    session_id: Name
    final_outcome: Name = Field(
        description="resolved, unresolved, iteration_limit_reached or the like."
    )
    resolution_attempt_id: OptionalId = None
    notes: Evidence = ""


class OneAttempt(Input):
    attempt_id: UUID


class Archiving(OneAttempt):
    reason: Line = ""


def _warnings(arguments: Input) -> list[str]:
    return [
        f"{name} is not one of: {known.replace(' ', ', ')}"
        for name, known in _TAXONOMY.items()
        if (value := getattr(arguments, name, "")) and value.lower() not in known.lower().split()
    ]


def _if_any(**lists: list[str]) -> dict[str, list[str]]:
    return {name: values for name, values in lists.items() if values}


def _details(arguments: Input, *names: str) -> dict[str, str]:
    return {name: value for name, value in arguments.given(*names).items() if value}


def store_debug_session(actor: Actor, arguments: NewSession) -> Answer:
    """Start a debug session. Pass its session_id to store_debug_attempt and close_debug_session."""
    warnings = _warnings(arguments)
    if warnings and arguments.strict_taxonomy:
        raise Invalid(warnings[0])
    subject = arguments.script_name[:200] or arguments.system_under_test
    filing = {
        "title": f"{subject}, run {arguments.test_run_id}",
        "status": Status.OPEN,
        "system": arguments.system_under_test,
        "service": arguments.service_name or None,
        "environment": arguments.environment,
        "details": _details(arguments, *_SESSION_DETAILS),
        "entries": [{"kind": Kind.NOTE, "text": arguments.notes}] if arguments.notes else [],
    }
    filed = file_incident(actor, parse(NewIncident, filing))
    return success(
        session_id=filed.value.incident.pk,
        message=f"Opened as {filed.value.incident.label}.",
        **_if_any(taxonomy_warnings=warnings, redacted=filed.redacted),
    )


def store_debug_attempt(actor: Actor, arguments: NewDebugAttempt) -> Answer:
    """Record one iteration: symptom, diagnosis, fix and outcome. Record failures too; they are
    kept as dead ends. A resolved attempt with matched_attempt_id confirms the earlier fix.
    """
    matched = arguments.matched_attempt_id
    new = NewAttempt(
        **arguments.given(
            "outcome",
            "error_category",
            "severity",
            "response_code",
            "diagnosis",
            "fix_type",
            "component_type",
        ),
        symptom=arguments.symptom_text,
        fix=arguments.fix_description,
        iteration=arguments.iteration_number,
        host=arguments.hostname,
        endpoint=arguments.api_endpoint,
        details=_details(arguments, "sampler_name", "manifest_excerpt", *TEST_FIELDS),
    )
    done = actions.record_attempt(actor, arguments.session_id, new, repeats=matched)
    stored = done.value
    confirmation: dict[str, Any] = {}
    if matched:
        count = present_attempt(queries.find_attempt(actor, matched)).confirmed_count
        confirmation = {"confirmed_match_id": matched, "new_confirmed_count": count}
    return success(
        attempt_id=stored.pk,
        embedding_model=settings.EMBEDDING_MODEL,
        message="Stored.",
        **confirmation,
        graph_node_created=True,
        graph_cross_project_edges=count_same_error_elsewhere(actor, stored),
        graph_embedding_edges=count_similar_elsewhere(stored),
        **_if_any(taxonomy_warnings=_warnings(arguments), redacted=done.redacted),
    )


def close_debug_session(actor: Actor, arguments: SessionEnd) -> Answer:
    """End a debug session with its outcome and, if there was one, the attempt that resolved it."""
    closing = Closing(
        outcome=arguments.final_outcome,
        resolving_attempt=arguments.resolution_attempt_id,
        note=arguments.notes,
    )
    incident = close_incident(actor, arguments.session_id, closing).value
    return success(
        message=f"Closed {incident.label}.", total_iterations=attempts_in([incident.pk]).count()
    )


def archive_attempt(actor: Actor, arguments: Archiving) -> Answer:
    """Take an outdated attempt out of every search and of the graph. It stays readable."""
    actions.archive_attempt(actor, arguments.attempt_id, arguments.reason)
    return success(message="Archived.")


def verify_attempt(actor: Actor, arguments: OneAttempt) -> Answer:
    """Mark an attempt as checked by a person. With an agent's key this asks a lead to do so."""
    attempt = actions.verify_attempt(actor, arguments.attempt_id).value
    return success(
        message=verification_notice(actor), is_verified=present_attempt(attempt).verified
    )
