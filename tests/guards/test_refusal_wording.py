"""No refusal shows its reader a pattern."""

import re

from foundation.errors import Invalid
from foundation.schema import parse
from precedent.gateways.mcp.view import TOOL_SETS
from tests.guards.routes import API

PATTERN = re.compile(r"pattern|regex|\[0-9|\[a-z|\\[sSdw]|\{\d+,|\^\(|urn:", re.IGNORECASE)


def refusals():
    models = {route.endpoint.model(part) for route in API for part in ("query", "body", "form")}
    for model in (models - {None}) | {tool.model for tool in TOOL_SETS["all"]}:
        for name in model.model_fields:
            for junk in ("not quite?", ["not quite?"]):
                try:
                    parse(model, {name: junk})
                except Invalid as problem:
                    yield problem.detail.replace(name, "")


def test_every_field_refuses_in_words():
    said = set(refusals())
    assert [each for each in said if PATTERN.search(each)] == []
    for wanted in ("a web address", "a length of time", "an id such as", "a date or time"):
        assert any(wanted in each for each in said), wanted


def test_mem0_filters_refuse_in_words(api):
    body = {"filters": {"user_id": "ana", "memory_ids": ["not quite?"]}}
    assert "must be an id" in api.post("/v3/memories/", body, status=400)["detail"]
