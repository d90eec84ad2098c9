from typing import Self
from uuid import UUID

from pydantic import Field

from foundation.schema import Reply
from incidents.recall.briefing import Briefing
from incidents.recall.drafts import DraftMention
from incidents.recall.recommendation import Advice, Recommendation, is_weak
from incidents.recall.schemas import Source
from incidents.record.replies import IncidentOut, MemoryOut
from memory.search.results import FactHit, ThreadHit


class Match(Reply):
    score: float
    weak: bool
    why: str
    matched_words: list[str]
    source: Source = Field(
        "vector", description="vector: by its own words or meaning; graph: through a link."
    )
    path: list[str] = []

    @staticmethod
    def of_hit(hit: FactHit | ThreadHit, source: Source, path: list[str]) -> "Match":
        return Match(
            score=hit.score,
            weak=is_weak(hit.score),
            why=hit.why,
            matched_words=hit.words,
            source=source,
            path=path,
        )


class MemoryHit(Match, MemoryOut):
    @classmethod
    def of(cls, memory: MemoryOut, match: Match) -> Self:
        return cls(**vars(memory), **vars(match))


class IncidentHit(Match, IncidentOut):
    snippet: str

    @classmethod
    def of(cls, incident: IncidentOut, match: Match, snippet: str) -> Self:
        return cls(**vars(incident), **vars(match), snippet=snippet)


class Answer(Reply):
    recall_id: UUID
    recommendation: Recommendation
    advice: Advice | None = Field(
        description="apply_directly: the fix is verified and has worked more than once."
    )
    known_fix: MemoryOut | None
    drafts: list[DraftMention] = Field(description="Drafts that match, which nobody has accepted.")
    redacted: list[str]
    degraded: list[str]


class SearchReply(Answer):
    results: list[MemoryHit]


class RecallReply(Answer):
    # What the incidents that are not weak add up to.
    briefing: Briefing | None
    incidents: list[IncidentHit]
    memories: list[MemoryHit]
