"""What the engine returns. Scores are calibrated to 0..1; lists are best first."""

from dataclasses import dataclass, field
from uuid import UUID

from memory.models import Memory


@dataclass
class FactHit:
    # Under `as_of`, the fact as it stood then. Comes with its service, thread and project.
    fact: Memory
    score: float
    why: str
    # Words of the fact that the query shares, for highlighting.
    words: list[str] = field(default_factory=list)


@dataclass
class ThreadHit:
    thread_id: UUID
    score: float
    why: str
    words: list[str] = field(default_factory=list)
    # The passage that matched best.
    snippet: str = ""


@dataclass
class RunbookHit:
    fact: Memory
    score: float
    why: str
    # The headings down to the passage that matched best.
    path: tuple[str, ...]


@dataclass
class Ranking:
    facts: list[FactHit]
    threads: list[ThreadHit]
    degraded: list[str] = field(default_factory=list)
    # A close match that the filters hid, where they show none.
    hidden: FactHit | None = None
    # Close matches only.
    runbooks: list[RunbookHit] = field(default_factory=list)
