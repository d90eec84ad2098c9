"""What an MCP tool is here: a typed function of the actor and its arguments."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_type_hints

from django.utils import timezone

from accounts.actor import Actor, Right
from foundation.api.failures import as_problem
from foundation.schema import parse
from foundation.scrubbing import taking_in
from memory.access_log import log_read
from memory.models import Access


@dataclass(frozen=True)
class Answer:
    text: str
    structured: dict[str, Any] | None = None
    is_error: bool = False
    # False lets a hook stay silent.
    found: bool = True


def _refusal(detail: str) -> Answer:
    return Answer(detail, is_error=True)


@dataclass(frozen=True)
class Tool:
    """The function's name, docstring and `arguments` model are what the agent is shown."""

    function: Callable[[Actor, Any], Answer]
    right: Right
    effect: Literal["reads", "adds", "replaces"]
    refusal: Callable[[str], Answer] = _refusal

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())

    @cached_property
    def model(self) -> Any:
        return get_type_hints(self.function)["arguments"]

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        schema = self.model.model_json_schema()
        compact: dict[str, Any] = _compact(schema, schema.pop("$defs", {}))
        return compact

    def call(self, actor: Actor, arguments: dict[str, Any]) -> Answer:
        # Models often send null for an argument that they mean to leave out.
        given = {
            name: value
            for name, value in arguments.items()
            if value is not None or name not in self.model.model_fields
        }
        began = timezone.now()
        try:
            actor.require(self.right)
            with taking_in(actor.project.masks):
                answer = self.function(actor, parse(self.model, given))
        except Exception as error:
            problem = as_problem(error)
            if problem.status < 500:
                log_read(actor, f"{self.name}: refused ({problem.code})", [])
            return self.refusal(problem.detail)
        # Most operations log themselves. The rest still belong in the session's trace.
        logged = Access.objects.filter(
            project=actor.project, at__gte=began, tool_call_id=actor.tool_call_id
        )
        if not logged.exists():
            log_read(actor, self.name, [])
        return answer


def _compact(schema: Any, definitions: dict[str, Any]) -> Any:
    """Without references, titles and null branches: they cost tokens, and some clients choke."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    if len(branches := [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]) == 1:
        return _compact(
            branches[0] | {k: v for k, v in schema.items() if k != "anyOf"}, definitions
        )
    kept = {
        key: value
        for key, value in schema.items()
        if key not in ("$ref", "title", "minLength", "maxLength")
    }
    if kept.get("default") in (None, []):
        kept.pop("default", None)
    if "items" in kept:
        kept["items"] = _compact(kept["items"], definitions)
    if "properties" in kept:
        kept["properties"] = {
            name: _compact(each, definitions) for name, each in kept["properties"].items()
        }
    return kept
