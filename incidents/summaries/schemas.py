"""What a person says of an incident's summary, and which summaries they want to go through."""

from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import Field, StringConstraints, model_validator

from foundation.pagination import Paging
from foundation.schema import Input, Name
from incidents.extract.statements import MOST_QUOTED

Part = Literal["symptom", "cause", "fix"]
Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_QUOTED)
]
# Every unconfirmed incident, the often recalled ones, or those of an import.
Queue = Literal["all", "recalled"] | UUID

_WORDS = "Words from the source, such as the summary's own. Join separate passages with ' … '."


class Confirmation(Input):
    """A part that is not named stays as it is."""

    UNREDACTED = ("symptom", "cause", "fix")

    symptom: Words | None = Field(None, description=_WORDS)
    cause: Words | None = Field(None, description=_WORDS)
    fix: Words | None = Field(None, description=_WORDS)
    none: list[Part] = Field([], max_length=3, description="The parts that the source lacks.")
    version: Name | None = Field(None, description="The source's, as read; a stale one is refused.")

    @property
    def quotes(self) -> dict[str, str]:
        return {
            part: words for part, words in self.given("symptom", "cause", "fix").items() if words
        }

    @model_validator(mode="after")
    def _says_one_thing_of_a_part(self) -> Self:
        if not (self.quotes or self.none):
            raise ValueError("send the words of a symptom, a cause or a fix, or name one in none")
        if both := sorted(self.quotes.keys() & set(self.none)):
            raise ValueError(f"{both[0]} has words, and is also named in none")
        return self


class QueueQuery(Paging):
    queue: Queue = Field("all", description="all, recalled, or an import's id.")
