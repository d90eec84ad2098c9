"""What callers may say about a runbook."""

from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field, StringConstraints

from foundation.pagination import Paging
from foundation.schema import COMMAS, Input, Label, Line, Name, WebAddress
from memory.facts.topics import Topics
from memory.models import State
from memory.text.runbooks import MOST_CHARACTERS


def _told_once(names: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))


# Not stripped, since it may open with indented code.
Markdown = Annotated[str, StringConstraints(max_length=MOST_CHARACTERS)]
Names = Annotated[list[Label], Field(max_length=50), COMMAS, AfterValidator(_told_once)]


class RunbookFields(Input):
    title: Label = Field("", description="By default, the heading that the text opens with.")
    services: Names = []
    alerts: Names = Field([], description="The names of the alerts that it is for.")
    topics: Topics = []
    source_url: WebAddress = ""


class NewRunbook(RunbookFields):
    text: Markdown = Field(description="Markdown.")
    fix_id: UUID | None = Field(None, description="The fix that it is made from.")


class RunbookEdit(RunbookFields):
    """Only the fields that are sent change."""

    text: Markdown | None = None
    revision: int | None = Field(None, description="The revision read; a stale edit is refused.")
    reason: Line = ""


class RunbookQuery(Paging):
    contains: Line = Field("", description="Words in its title or text, or an alert's name.")
    service: Name | None = None
    alert: Name | None = None
    state: Annotated[list[State], COMMAS] = Field([], description="By default, current.")
    stale: bool = Field(False, description="Only those that are due a review.")
