"""Describes an endpoint to drf-spectacular from its annotations."""

import inspect
import json
import re
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin

from django.http import HttpResponseBase
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentIdentity, ResolvedComponent
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, RootModel, create_model

from accounts.gate.endpoint import Endpoint
from foundation.api.failures import Error

_REFUSALS = (400, 401, 403, 404, 409, 413, 429)


class Schema(AutoSchema):
    def get_operation_id(self) -> str:
        """From the whole path, since a list and its items would otherwise share an id."""
        return "_".join([self.method.lower(), *re.findall(r"\w+", self.path)])

    def _get_request_body(self, direction: Any = "request") -> Any:
        """mem0's batch deletion has a body, which drf-spectacular expects of no DELETE."""
        method, self.method = self.method, "POST" if self.method == "DELETE" else self.method
        try:
            return super()._get_request_body(direction)
        finally:
            self.method = method

    def _get_response_for_code(self, serializer: Any, *args: Any, **options: Any) -> Any:
        """An endpoint may reply with one of several models."""
        if isinstance(serializer, UnionType):
            parts = (self.resolve_serializer(each, "response") for each in get_args(serializer))
            serializer = {"anyOf": [part.ref for part in parts]}
        return super()._get_response_for_code(serializer, *args, **options)


class ModelSchema(OpenApiSerializerExtension):
    """Components go by class name, so choices are written in place: several are called Status."""

    target_class = BaseModel
    match_subclasses = True
    priority = 1

    def get_name(self, auto_schema: AutoSchema, direction: Any) -> str:
        return str(self.target.__name__)

    def get_identity(self, auto_schema: AutoSchema, direction: Any) -> Any:
        # By content, so that two different models with one name are warned of.
        return ComponentIdentity(json.dumps(_components(self.target)[0], sort_keys=True))

    def map_serializer(self, auto_schema: AutoSchema, direction: Any) -> dict[str, Any]:
        schema, parts = _components(self.target)
        for name, part in parts.items():
            identity = ComponentIdentity(json.dumps(part, sort_keys=True))
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, part, identity)
            auto_schema.registry.register_on_missing(component)
        return schema


@cache
def _components(model: type[BaseModel]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A model's schema, and those of the models within it."""
    schema = model.model_json_schema(ref_template="#/components/schemas/{model}")
    parts = schema.pop("$defs", {})
    choices = {name: parts.pop(name) for name in list(parts) if "enum" in parts[name]}

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        node = {name: inline(value) for name, value in node.items()}
        if (name := node.get("$ref", "").rpartition("/")[2]) in choices:
            del node["$ref"]
            return choices[name] | node
        return node

    return inline(schema), inline(parts)


def documented(method: Callable[..., Any], endpoint: Endpoint) -> Callable[..., Any]:
    summary, _, details = (inspect.getdoc(endpoint.function) or "").partition("\n\n")
    is_raw = inspect.isclass(endpoint.returns) and issubclass(endpoint.returns, HttpResponseBase)
    reply = OpenApiTypes.BINARY if is_raw else endpoint.returns
    if get_origin(reply) is list:  # drf-spectacular knows models, but not a bare list of them.
        name = f"{get_args(reply)[0].__name__}List"
        reply = create_model(name, __base__=RootModel[reply])  # type: ignore[valid-type]
    return extend_schema(
        summary=summary,
        description=f"{details}\n\nNeeds the {endpoint.right.name.lower()} right.".strip(),
        parameters=_query_parameters(endpoint.model("query")),
        request=_request(endpoint),
        responses={(endpoint.status, endpoint.media_type): reply} | dict.fromkeys(_REFUSALS, Error),
    )(method)


def _request(endpoint: Endpoint) -> Any:
    if "files" not in endpoint.parameters:
        body = endpoint.model("body")
        return body and {"application/json": body}
    form = endpoint.model("form")
    fields = {**(_fields(form) if form else {}), "file": {"type": "string", "format": "binary"}}
    return {"multipart/form-data": {"type": "object", "properties": fields, "required": ["file"]}}


def _query_parameters(model: type[BaseModel] | None) -> list[OpenApiParameter]:
    if model is None:
        return []
    required = model.model_json_schema().get("required", [])
    return [
        OpenApiParameter(
            name, schema, required=name in required, description=schema.get("description", "")
        )
        for name, schema in _fields(model).items()
    ]


def _fields(model: type[BaseModel]) -> dict[str, Any]:
    """Each field's schema as text in a URL or form carries it: no references and no nulls."""
    schema = model.model_json_schema()

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node if item != {"type": "null"}]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inline(schema["$defs"][node["$ref"].rsplit("/", 1)[1]])
        node = {name: inline(value) for name, value in node.items() if value is not None}
        return node.pop("anyOf")[0] | node if len(node.get("anyOf", ())) == 1 else node

    return inline(schema["properties"])
