from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from foundation.schema import Input, Name
from memory.facts.schemas import FactText


class MissQuestion(Input):
    session_id: Name | None = None
    recall_id: UUID | None = None
    memory_id: UUID | None = None
    text: FactText | None = Field(None, description="The expected fact, if its id is not known.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.session_id) == bool(self.recall_id):
            raise ValueError("send either session_id or recall_id")
        if bool(self.memory_id) == bool(self.text):
            raise ValueError("send either memory_id or text")
        return self
