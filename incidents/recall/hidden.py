"""A filter that hides the precedent must not pass for there being none."""

from uuid import UUID

from pydantic import Field

from foundation.schema import Reply
from incidents.recall.schemas import RecallRequest
from memory.facts.filters import SCOPE_IDS, FactFilter
from memory.search.results import FactHit
from memory.text.titles import title_from

# These say what the caller may have got wrong. The rest say whose memory is meant, and when.
_GUESSES = (
    *("service", "environment", "system", "kind", "topics", "exclude_topics"),
    *("after", "before", "recent", "conversation_id"),
)


class HiddenMatch(Reply):
    memory_id: UUID
    incident_label: str | None
    title: str
    service: str | None
    score: float
    filters: list[str] = Field(description="Those in use. Without them it is found.")


def without_guesses(request: RecallRequest) -> FactFilter | None:
    """None if that would change nothing, or look into the memory of another user or agent."""
    if not _guesses_in(request) or any(getattr(request, name) for name in SCOPE_IDS):
        return None
    kept = FactFilter.model_fields.keys() - _GUESSES
    return FactFilter.model_construct(**{name: getattr(request, name) for name in kept})


def hidden_match(hit: FactHit | None, request: RecallRequest) -> HiddenMatch | None:
    if hit is None:
        return None
    fact, thread = hit.fact, hit.fact.thread
    label = thread.label if thread else ""
    return HiddenMatch(
        memory_id=fact.pk,
        incident_label=label or None,
        title=title_from(thread.title if thread and label else fact.text),
        service=fact.service.name if fact.service else None,
        score=round(hit.score, 4),
        filters=_guesses_in(request),
    )


def _guesses_in(request: RecallRequest) -> list[str]:
    return [name for name in _GUESSES if getattr(request, name)]
