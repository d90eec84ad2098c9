from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, Field

from foundation.schema import COMMAS, Name
from foundation.scrubbing import scrub

GOTCHA = "gotcha"
IN_PROGRESS = "in-progress"
COMPLETED = "completed"


def combine(*lists: Iterable[str]) -> list[str]:
    """Lower-case topics, each once, in the order given."""
    return list(dict.fromkeys(topic.casefold() for topics in lists for topic in topics))


Topics = Annotated[
    list[Name],
    Field(max_length=100),
    COMMAS,
    # Redacted first, since some credentials are known by their capitals.
    AfterValidator(lambda topics: combine(map(scrub, topics))),
]
