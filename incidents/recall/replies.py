from typing import Self
from uuid import UUID

from pydantic import Field

from foundation.schema import Reply
from incidents.recall.briefing import Briefing
from incidents.recall.drafts import DraftMention
from incidents.recall.excerpts import Excerpt
from incidents.recall.fact_gists import FactGist
from incidents.recall.hidden import HiddenMatch
from incidents.recall.matches import is_weak
from incidents.recall.recommendation import Advice, Recommendation
from incidents.recall.schemas import Source
from incidents.record.replies import IncidentOut, MemoryOut
from incidents.runbooks.replies import RunbookMatch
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
    matched: Excerpt | None = Field(description="The entry that matched, if the summary lacks it.")

    @classmethod
    def of(cls, incident: IncidentOut, match: Match, snippet: str, matched: Excerpt | None) -> Self:
        return cls(**vars(incident), **vars(match), snippet=snippet, matched=matched)


class Outcome(Reply):
    """What a search or a recall amounts to, in either view."""

    recall_id: UUID
    recommendation: Recommendation
    advice: Advice | None = Field(
        description="apply_directly: the fix is verified and has worked more than once."
    )
    drafts: list[DraftMention] = Field(description="Drafts that match, which nobody has accepted.")
    hidden_match: HiddenMatch | None = Field(
        description="A close match that the filters hid, where they show none."
    )
    service_notes: list[FactGist] = Field(
        description="Gotchas and constraints of the service that was named or matched."
    )
    runbooks: list[RunbookMatch] = Field(description="Those that fit, each with its section.")
    redacted: list[str]
    degraded: list[str]


class SearchReply(Outcome):
    known_fix: MemoryOut | None
    results: list[MemoryHit]


class RecallReply(Outcome):
    known_fix: MemoryOut | None
    # What the incidents that are not weak add up to.
    briefing: Briefing | None
    incidents: list[IncidentHit]
    memories: list[MemoryHit]

    @property
    def recommended(self) -> IncidentHit | None:
        """The match whose fix is the known fix: its own incident, or else the best to reuse it."""
        if (fix := self.known_fix) is None:
            return None
        showing = [
            hit
            for hit in self.incidents
            if not hit.weak and hit.summary.fix and fix.id in hit.summary.fix.memory_ids
        ]
        return min(showing, key=lambda hit: hit.id != fix.thread_id, default=None)

    @property
    def precedents(self) -> list[IncidentHit]:
        """The close matches in the order to show them, so that the first fix is the known one."""
        first = self.recommended
        return sorted((hit for hit in self.incidents if not hit.weak), key=lambda h: h is not first)
