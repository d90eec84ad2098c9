from uuid import UUID

from pydantic import Field

from foundation.schema import Reply


class PlaceExcerpt(Reply):
    before: str
    found: str
    after: str


class PlaceExample(Reply):
    label: str = Field(description="Which record, in words that quote none of it.")
    url: str | None
    excerpt: PlaceExcerpt | None = Field(description="Only in a preview.")


class Place(Reply):
    place: str = Field(description="Such as facts, history, incidents, log or alerts.")
    label: str
    count: int = Field(description="Of records. There may be more than there are examples.")
    examples: list[PlaceExample]


class Remainder(Reply):
    what: str = Field(description="Such as backups, exports or messages.")
    label: str
    detail: str
    items: list[str] = Field([], description="Those that this server knows of.")


class Erasure(Reply):
    erased: bool = Field(description="False for a preview.")
    count: int
    places: list[Place] = Field(description="Where the text is or, once erased, where it was.")
    left: list[Place] = Field(description="Where it was written again meanwhile. Erase it again.")
    remains: list[Remainder] = Field(description="What no erasure reaches.")


class Purged(Reply):
    id: UUID
    also_in: list[UUID] = Field(description="Other facts that hold the same words; at most 100.")
    copies: list[UUID] = Field(description="Its earlier forms and copies, which went with it.")
    places: list[Place] = Field(
        description="What still holds a sentence of it, or a name or identifier from it."
    )
    remains: list[Remainder] = Field(description="What no purge reaches.")
