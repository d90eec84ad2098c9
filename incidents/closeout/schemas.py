from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from foundation.schema import Input, Line, Name
from incidents.record.schemas import AsRead, IncidentFields, Lessons, Restricted
from memory.facts.schemas import FactText


class Action(StrEnum):
    CONFIRM = "confirm"
    WORKED_AGAIN = "worked_again"
    FAILED = "failed"
    CORRECT = "correct"
    RETIRE = "retire"


class Touch(Input):
    """What this incident showed about a fact that was already on record."""

    memory_id: UUID
    action: Action
    text: FactText | None = Field(None, description="The corrected wording.")
    reason: Line = ""
    revision: int | None = Field(None, description="The revision read; a stale one is refused.")

    @model_validator(mode="after")
    def _text_goes_with_correct(self) -> Self:
        if (self.action == Action.CORRECT) != (self.text is not None):
            raise ValueError("a correction needs its text, and no other action takes one")
        return self


class Closeout(AsRead, IncidentFields, Lessons):
    """Without a status it ends as resolved if a fix is known, and otherwise as closed."""

    incident: Name | None = Field(None, description="One to close; without it, one is filed.")
    conversation_id: Name | None = Field(None, description="Sending it again files no second.")
    restricted: Restricted = False
    recurrence_of: list[Name] = Field([], max_length=100, description="Such as INC-7.")
    touched: list[Touch] = Field([], max_length=100)
