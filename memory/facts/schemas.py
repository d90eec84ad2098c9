"""What callers may say about a fact."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field, StringConstraints

from foundation.schema import Input, Label, Line, Moment, Name, Text, within
from memory.facts.topics import Topics
from memory.models import Kind

FactText = Annotated[Text, within("MAX_FACT_BYTES")]
Evidence = Annotated[str, StringConstraints(strip_whitespace=True), within("MAX_FACT_BYTES")]
TEXT_ALIASES = AliasChoices("text", "memory")


class NewReference(Input):
    type: Literal["commit", "pr", "ticket", "url"]
    value: Annotated[Line, Field(min_length=1)]


References = Annotated[list[NewReference], Field(max_length=100)]


class FactEdit(Input):
    """Only the fields that are sent change."""

    text: FactText | None = Field(None, validation_alias=TEXT_ALIASES)
    evidence: Evidence | None = None
    kind: Kind | None = None
    service: Label | None = None
    environment: Label | None = None
    topics: Topics | None = None
    references: References | None = None
    metadata: dict[str, Any] | None = None
    occurred_at: Moment | None = None
    expires_at: Moment | None = None
    revision: int | None = Field(None, description="The revision read; a stale edit is refused.")
    reason: Line = ""


class Reason(Input):
    reason: Line = ""


class ScopeIds(Input):
    """mem0's scope: facts with different ids are never folded or compared."""

    user_id: Name | None = None
    agent_id: Name | None = None
    app_id: Name | None = None
    run_id: Name | None = None
