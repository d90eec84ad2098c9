from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from foundation.schema import Reply


class Miss(StrEnum):
    NEVER_WRITTEN = "never_written"
    NOT_IDENTIFIED = "not_identified"
    NOT_YET = "did_not_exist_yet"
    WRITTEN_WRONG = "written_wrong"
    NEVER_SEARCHED = "never_searched"
    NOT_RETURNED = "not_returned"
    NOT_USED = "returned_not_used"
    NO_MISS = "used"


class NearFact(Reply):
    memory_id: UUID
    memory: str
    kind: str
    state: str
    incident: str | None
    existed: bool = Field(description="It had been written by the last search.")
    returned: bool = Field(description="One of the searches delivered it.")


class Diagnosis(Reply):
    diagnosis: Miss
    explanation: str
    memory_id: UUID | None = None
    memory: str | None = Field(None, description="The diagnosed fact, as it reads now.")
    # The search that came closest.
    recall_id: UUID | None = None
    hidden_by: str | None = Field(
        None, description="rank, filter, state, cut, threshold, view or token_budget."
    )
    rank: int | None = None
    score: float | None = None
    evidence: list[str] = []
    nearest: list[NearFact] = Field(
        [], description="Other facts that may be meant, nearest first. Ask again with one's id."
    )


def in_utc(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"
