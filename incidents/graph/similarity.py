"""Finds the incidents that resemble one."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from incidents.graph.likeness import Rarity, likeness, overlap, usual_overlap
from incidents.models import Incident
from incidents.record.dismissed import dismissed_among
from memory.models import Kind, Memory, Passage, State
from memory.search.keywords.mirror import current_corpus
from memory.search.neighbours import cosine_at, nearest_threads, thread_vectors
from memory.search.ranking.tokens import tokenise

SIMILAR = 0.45
MOST_SIMILAR = 10

# What happened, as against what was done about it.
_STORY = (Kind.SYMPTOM, Kind.ROOT_CAUSE)
_STORY_CHARACTERS = 2000


class Comparison:
    """One incident beside its nearest neighbours and the `also` incidents."""

    def __init__(self, incident: Incident, also: Collection[UUID]) -> None:
        self.incident = incident
        near = [thread for thread, _ in nearest_threads(incident, 0.0, MOST_SIMILAR * 2)]
        others = Incident.objects.filter(pk__in={*near, *also}, state=State.CURRENT)
        self.others = others.select_related("service").defer("filed_text").in_bulk()
        self.facts: dict[UUID | None, list[Memory]] = defaultdict(list)
        current = Memory.objects.filter(thread__in=[incident.pk, *self.others], state=State.CURRENT)
        current = current.exclude(pk__in=dismissed_among(current))
        for fact in current.only("thread", "kind", "text").order_by("recorded_at", "position"):
            self.facts[fact.thread_id].append(fact)
        self.unrelated = cosine_at(0)
        corpus = current_corpus(incident.project_id)
        self.rarity = Rarity(corpus, corpus.group_count)

    def similar_incidents(self) -> list[tuple[Incident, float]]:
        """Most alike first."""
        everyone = [self.incident.pk, *self.others]
        told = [pk for pk in everyone if any(fact.kind in _STORY for fact in self.facts[pk])]
        vectors = thread_vectors(told, [Passage.TITLE, *_STORY])
        vectors |= thread_vectors(set(everyone) - set(told))
        if self.incident.pk not in vectors:
            return []
        vector, words = vectors[self.incident.pk], self._story(self.incident)
        shared = {pk: overlap(words, self._story(other)) for pk, other in self.others.items()}
        usual = usual_overlap(list(shared.values()))
        scored = [
            (
                other,
                likeness(float(vector @ vectors[pk]), self.unrelated, max(shared[pk] - usual, 0.0)),
            )
            for pk, other in self.others.items()
            if pk in vectors
        ]
        return sorted((pair for pair in scored if pair[1] >= SIMILAR), key=lambda pair: -pair[1])

    def _story(self, incident: Incident) -> dict[str, float]:
        facts = self.facts[incident.pk]
        story = [fact for fact in facts if fact.kind in _STORY] or facts
        text = "\n".join([incident.title, incident.title, *(fact.text for fact in story)])
        # Being on one service is a link of its own, and says nothing of what went wrong.
        name = set(tokenise(incident.service.name)) if incident.service else set()
        profile = self.rarity.profile(text[:_STORY_CHARACTERS])
        return {term: weight for term, weight in profile.items() if term not in name}
