"""What callers may say about an incident, and about facts that may become one."""

from datetime import date
from typing import Annotated, Any, Self
from uuid import UUID

from django.conf import settings
from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Field,
    StringConstraints,
    model_validator,
)

from foundation.errors import Invalid
from foundation.schema import COMMAS, Input, Label, Line, Moment, Name, within
from incidents.models import FollowUp, Status
from memory.facts.schemas import TEXT_ALIASES, Evidence, FactText, References, ScopeIds
from memory.facts.topics import Topics
from memory.models import Basis, Kind

MOST_ENTRIES = 2000

Document = Annotated[str, StringConstraints(strip_whitespace=True), within("MAX_DOCUMENT_BYTES")]
Title = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Code = Annotated[Label, BeforeValidator(lambda code: str(code) if type(code) is int else code)]
Restricted = Annotated[bool, Field(description="Only for the leads and you. It takes a person.")]
ExternalId = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=500),
    BeforeValidator(lambda value: str(value) if type(value) is int else value),
]


class EntryBody(Input):
    text: FactText = Field(validation_alias=TEXT_ALIASES)
    evidence: Evidence = ""
    basis: Basis = Field(Basis.STATED, description="inferred, if a model gave it its kind.")
    references: References = []
    topics: Topics = []
    metadata: dict[str, Any] = {}
    occurred_at: Moment | None = None
    expires_at: Moment | None = None


class NewEntry(EntryBody):
    kind: Kind


class FollowUpFields(Input):
    owner: Label = Field("", description="A person or a team.")
    status: FollowUp.Status = FollowUp.Status.OPEN
    due: date | None = None
    ticket: Line = Field("", description="Its address, or a key such as OPS-12.")
    note: Line = ""


class NewFollowUp(FollowUpFields):
    text: FactText


class FollowUpEdit(FollowUpFields):
    """Only the fields that are sent change."""

    text: FactText | None = None


class FollowUpsEdit(Input):
    ids: Annotated[list[UUID], COMMAS] = Field(min_length=1, max_length=1000)
    status: FollowUp.Status


def _as_bodies(value: Any) -> Any:
    items = value if isinstance(value, list) else [value]
    return [{"text": item} if isinstance(item, str) else item for item in items]


Bodies = Annotated[list[EntryBody], Field(max_length=MOST_ENTRIES), BeforeValidator(_as_bodies)]


class Lessons(Input):
    """Free text to split, typed entries, or both. In the lists by kind, a string will do."""

    text: Document = ""
    entries: list[NewEntry] = Field([], max_length=MOST_ENTRIES)
    symptoms: Bodies = []
    ruled_out: Bodies = []
    root_causes: Bodies = Field([], validation_alias=AliasChoices("root_causes", "root_cause"))
    fixes: Bodies = Field([], validation_alias=AliasChoices("fixes", "fix"))
    warning_signs: Bodies = []
    gotchas: Bodies = []
    follow_ups: Annotated[list[NewFollowUp], BeforeValidator(_as_bodies)] = Field(
        [], max_length=MOST_ENTRIES, description="An ended incident's next steps become them too."
    )

    def typed_entries(self) -> list[tuple[Kind, EntryBody]]:
        by_kind = {
            Kind.SYMPTOM: self.symptoms,
            Kind.RULED_OUT: self.ruled_out,
            Kind.ROOT_CAUSE: self.root_causes,
            Kind.FIX: self.fixes,
            Kind.WARNING_SIGN: self.warning_signs,
            Kind.GOTCHA: self.gotchas,
        }
        listed = [(kind, body) for kind, bodies in by_kind.items() for body in bodies]
        return [*((entry.kind, entry) for entry in self.entries), *listed]


class NewAttempt(Input):
    symptom: FactText
    outcome: Name = Field(
        description="resolved, failed, or another word, such as needs_investigation."
    )
    diagnosis: Evidence = ""
    fix: Evidence = ""
    reused_fix: UUID | None = Field(None, description="The earlier fix that this attempt tried.")
    iteration: int | None = Field(None, ge=0, le=10**6, description="By default, the next.")
    error_category: Label = ""
    response_code: Code = ""
    severity: Label = ""
    host: Line = ""
    endpoint: Line = ""
    fix_type: Label = ""
    component_type: Label = ""
    details: dict[str, Evidence] = Field(
        {}, description="Such as sampler_name, test_case_id, test_step_name or manifest_excerpt."
    )
    occurred_at: Moment | None = None


class IncidentFields(Input):
    title: Title | None = None
    service: Label | None = None
    environment: Label | None = None
    system: Label | None = None
    severity: Label | None = None
    status: Status | None = None
    outcome: Annotated[Label, AfterValidator(str.lower)] | None = None
    topics: Topics | None = None
    metadata: dict[str, Any] | None = None
    details: dict[str, Evidence] | None = Field(
        None, description="Such as test_run_id, script_name, auth_flow_type or env_type."
    )
    source_url: Line | None = None
    occurred_at: Moment | None = None
    ended_at: Moment | None = None


class NewIncident(IncidentFields, Lessons):
    external_id: ExternalId | None = Field(None, description="Filing it again updates.")
    conversation_id: Name | None = None
    prose: list[FactText] = Field([], description="Text to keep searchable without splitting it.")
    attempts: list[NewAttempt] = Field([], max_length=MOST_ENTRIES)
    related: list[Name] = Field([], max_length=100, description="Ids or labels such as INC-7.")
    draft: bool = False
    restricted: Restricted = False


class Restriction(Input):
    UNREDACTED = ("members",)

    members: list[Name] = Field([], max_length=200, description="Their e-mail addresses.")


class AsRead(Input):
    revision: int | None = Field(
        None, description="The incident's revision as read; a stale one is refused."
    )


class IncidentEdit(AsRead, IncidentFields):
    """Only the fields that are sent change."""

    reason: Line = ""


class Resume(AsRead):
    pass


class Pause(AsRead):
    hypothesis: Evidence = ""
    next_step: Evidence = ""
    note: Evidence = ""
    assignee: Label = Field("", description="Whom it is handed to; blank leaves it for anyone.")


class Closing(AsRead):
    outcome: Name = Field(
        "resolved", description="resolved, unresolved, or another word, such as environment_issue."
    )
    resolving_attempt: UUID | None = Field(
        None, description="By default, the last attempt that worked."
    )
    note: Evidence = ""


def _text_of_parts(content: Any) -> Any:
    """Chat APIs give content as a string, as null, or as a list of typed parts."""
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return "\n".join(str(part["text"]) for part in content if "text" in part)
    return "" if content is None else content


class Message(Input):
    role: Label = "user"
    name: Label | None = None
    content: Annotated[Document, BeforeValidator(_text_of_parts)] = ""
    # Chat APIs send these. Like any other words that carry no lesson, they are not kept.
    tool_calls: list[dict[str, Any]] = []
    tool_call_id: Label | None = None


class NewFacts(ScopeIds):
    text: Document | None = Field(None, validation_alias=AliasChoices("text", "content"))
    messages: list[Message] | None = Field(None, description="Only their lessons are kept.")
    kind: Kind | None = Field(None, description="With it the text is one fact, unsplit.")
    evidence: Evidence = ""
    title: Title = Field("", description="Makes the facts an incident with this title.")
    service: Label | None = None
    environment: Label | None = None
    topics: Topics = []
    references: References = []
    conversation_id: Label | None = Field(None, description="Any name, or NEW for a fresh one.")
    occurred_at: Moment | None = None
    expires_at: Moment | None = None
    metadata: dict[str, Any] | None = None
    supersedes: UUID | None = Field(None, description="A fact that this one replaces.")

    def model_post_init(self, context: Any) -> None:
        self.check_size()  # What is too long is refused before the time is spent to redact it.
        super().model_post_init(context)

    def check_size(self) -> None:
        limit = settings.MAX_FACT_BYTES
        if self.kind and self.text and (size := len(self.text.encode())) > limit:
            raise Invalid(
                f"is {size:,} bytes; the limit for one fact is {limit:,} "
                "(PRECEDENT_MAX_FACT_BYTES). Leave out kind to have it split.",
                field="text",
            )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.text) == (self.messages is not None):
            raise ValueError("send either text or messages")
        if self.evidence and not self.kind:
            raise ValueError("evidence needs a kind")
        return self
