"""Which of someone's recent searches were about the problem that they are now writing up."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from accounts.actor import Actor
from memory.access_log import AUTOMATIC
from memory.facts.screen import open_searches
from memory.models import Access
from memory.search.encoders import ModelUnavailable, load_encoder
from memory.search.ranking.query import searched_words
from memory.search.ranking.scale import scale_of
from memory.text.normalise import normalise

_ONE_SHIFT = timedelta(hours=12)
_MOST_READ = 40
_MOST_KEPT = 5
# On the model's scale. docs/recall-quality.md gives what it lets through.
SAME_PROBLEM = 0.7


@dataclass(frozen=True)
class Search:
    query: str
    found_nothing: bool
    # The threads and facts that it matched, less the weak ones.
    matched: frozenset[UUID]
    is_about_it: bool

    def led_to(self, record_id: UUID) -> bool:
        return self.is_about_it or record_id in self.matched


def searches_before(actor: Actor, account: str) -> list[Search]:
    """The latest first. It runs the model, so call it before the change begins."""
    logged = (
        open_searches(actor.project)
        .filter(
            at__gte=timezone.now() - _ONE_SHIFT,
            operation__in=("recall", "search"),
            actor_name=actor.name,
            session_id=actor.session_id,
        )
        .exclude(filters__has_any_keys=[AUTOMATIC, "exclude_thread", "as_of"])
    )
    finished: list[Access] = []
    for access in logged.order_by("-at")[:_MOST_READ]:
        # The page searches while someone types.
        if not any(normalise(access.query) in normalise(later.query) for later in finished):
            finished.append(access)
    del finished[_MOST_KEPT:]
    related = _are_about([access.query for access in finished], account)
    return [
        Search(access.query, access.recommendation == "no_match", _matched(access), is_related)
        for access, is_related in zip(finished, related, strict=True)
    ]


def _matched(access: Access) -> frozenset[UUID]:
    ranked = (pair for pairs in access.ranking.values() for pair in pairs)
    return frozenset(UUID(pk) for pk, score in ranked if score >= settings.WEAK_MATCH)


def _are_about(queries: list[str], account: str) -> list[bool]:
    if not queries or not account:
        return [False] * len(queries)
    try:
        encoder = load_encoder(settings.EMBEDDING_MODEL, prepare=False)
    except ModelUnavailable:
        return [False] * len(queries)
    vector = encoder.encode([account])[0]
    cosines = (encoder.encode_query(searched_words(query)) @ vector for query in queries)
    return [bool(scale_of(encoder).meaning(cosine) >= SAME_PROBLEM) for cosine in cosines]
