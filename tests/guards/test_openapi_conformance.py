"""Schemathesis on the OpenAPI schema: no 5xx, and no reply that the schema does not describe.

The suite sends every route a valid request, and fuzzes the most used. To fuzz them all:
`FUZZ_EXAMPLES=20 scripts/test tests/guards/test_openapi_conformance.py`.
"""

import os

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.guards.routes import API, PARAMETER, rolled_back

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "0"))
ALWAYS_FUZZED = ("add", "search", "list", "update", "delete", "api/v1/incidents/")
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def schema(built_world):
    # As Django's own test client does, so that the test's transaction outlives a request.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/schema/?format=json", WSGIHandler())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.parametrize("route", API, ids=str)
def test_route(world, schema, route):
    operation = schema["/" + PARAMETER.sub(r"{\2}", route.pattern)][route.method]
    headers = {"Authorization": f"Bearer {world.admin.token}"}
    known = {name: str(world.ids_for(route)[name]) for name in route.parameters}

    def attempt(case):
        with rolled_back():
            case.validate_response(case.call(headers=headers), checks=CHECKS)

    if "files" not in route.endpoint.parameters:
        body = {} if (valid := world.body(route)) is None else {"body": valid}
        attempt(operation.Case(path_parameters=known, query=world.query(route), **body))

    if not EXAMPLES and route.pattern not in ALWAYS_FUZZED:
        return
    takes_input = route.endpoint.parameters.keys() & {"body", "query", "files"}
    modes = list(GenerationMode) if takes_input else [GenerationMode.POSITIVE]

    @settings(
        max_examples=(EXAMPLES or 5) if takes_input else 1,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]))
    def fuzz(case):
        attempt(case)
        if known and takes_input:
            case.path_parameters = known
            attempt(case)

    fuzz()
