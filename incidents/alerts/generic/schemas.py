from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from foundation.schema import COMMAS, Input, Label, Name, Reply
from incidents.alerts.links import AlertLink

Values = Annotated[list[Name], Field(max_length=20), COMMAS]


class FieldMapping(Input):
    """Which field of a delivery holds each part of an alert, by a name such as `detail.state`."""

    each: Label = Field("", description="A list of alerts. Other fields are then its items'.")
    title: Label = Field("", description="The only part that is needed.")
    text: Label = ""
    more_text: Label = ""
    service: Label = ""
    environment: Label = ""
    region: Label = ""
    severity: Label = ""
    tags: Label = Field("", description="Kept as labels, and read as Alertmanager's are.")
    identity: Label = Field("", description="The same in an alert's repeats and in its end.")
    more_identity: Label = ""
    start: Label = Field("", description="When it began, or when this delivery was sent.")
    state: Label = ""
    resolved_values: Values = Field([], description="The states that end an alert.")
    ignored_values: Values = Field([], description="The states that change nothing.")
    quiet_minutes: int | None = Field(
        None,
        ge=1,
        le=7 * 24 * 60,
        description="An alert ends after this long without a delivery; without a state, after 60.",
    )
    runbook: Label = ""
    dashboard: Label = ""
    link: Label = Field("", description="The alert's page at the sender.")


class NewSample(Input):
    UNREDACTED = ("sample",)

    sample: dict[str, Any] | list[Any] = Field(description="A delivery's body.")


class PreviewedAlert(Reply):
    title: str
    text: str
    service: str
    environment: str
    place: dict[str, str]
    severity: str
    started_at: datetime
    resolved_at: datetime | None
    lapses_at: datetime | None
    links: list[AlertLink]


class MappingPreview(Reply):
    # The first few that the sample would give, of `count`.
    alerts: list[PreviewedAlert] = []
    count: int = 0
    # By part of the mapping. One that has errors cannot be saved.
    errors: dict[str, str] = {}
    # The parts whose fields the sample lacks.
    absent: list[str] = []


class MappingOut(Reply):
    mapping: FieldMapping | None
    suggested: FieldMapping | None
    # Redacted, with tags and JSON inside strings made into fields.
    sample: dict[str, Any] | list[Any] | None
    # Deliveries that are waiting for a mapping that can read them, and why the latest is.
    held: int
    held_because: str
    # Older ones that had to make room.
    dropped: int
    # Amazon SNS sends nothing until a person opens this.
    confirmation_url: str | None


class SavedMapping(MappingOut):
    # How many held deliveries it could read.
    released: int


class AlertRecipe(Reply):
    id: str
    name: str
    steps: list[str]
    # What to paste into the sender.
    paste: str
    mapping: FieldMapping
    example: dict[str, Any]
