"""From the words that a person remembers to the facts that they may mean."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db.models.functions import Length

from accounts.actor import Actor
from memory.facts.filters import FactFilter
from memory.facts.queries import facts_of
from memory.models import Kind, Memory, Passage, Revision, State
from memory.search.encoders import ModelUnavailable
from memory.search.engine import rank
from memory.search.ranking.scale import scale_of
from memory.search.vectors.active_model import serving_model
from memory.search.vectors.storage import Probe, nearest_passages
from memory.text.normalise import normalise

_CANDIDATES = 30
# Lenient, since a needless offer costs a glance and a false "never written" ends the inquiry.
_SHARE_OF_WEAK_CUT = 1 / 2
# What the model usually gives two texts on the same problem.
_SAME_SUBJECT = 1.0


@dataclass(frozen=True)
class Candidates:
    # The fact that is surely meant, if there is one.
    meant: Memory | None
    # Nearest first.
    near: list[Memory]


def facts_near(actor: Actor, text: str, delivered: Collection[UUID]) -> Candidates:
    """In any state and any wording. Of facts that quote the text, a delivered one leads."""
    quoting = _quoting(actor, text, delivered)
    scores, meanings = _scores(actor, text), _meanings(actor, text)
    # A score falls as a project grows and as shared words thin out; meaning does neither.
    near = {pk for pk, score in scores.items() if score >= settings.WEAK_MATCH * _SHARE_OF_WEAK_CUT}
    near |= {pk for pk, meaning in meanings.items() if meaning >= _SAME_SUBJECT}
    others = facts_of(actor).filter(pk__in=near - {fact.pk for fact in quoting}, purged=False)
    alike = sorted(others, key=lambda fact: -scores.get(fact.pk, 0) - meanings.get(fact.pk, 0))
    strong = (fact for fact in alike if scores.get(fact.pk, 0) >= settings.STRONG_MATCH)
    return Candidates(quoting[0] if quoting else next(strong, None), [*quoting, *alike])


def _quoting(actor: Actor, text: str, delivered: Collection[UUID]) -> list[Memory]:
    words = text.rstrip(".") or text
    said = Revision.objects.filter(project=actor.project, text__icontains=words)
    facts = facts_of(actor).filter(pk__in=said.values("memory"), purged=False)
    return sorted(
        facts.order_by(Length("text"), "recorded_at")[:_CANDIDATES],
        key=lambda fact: (
            normalise(fact.text) != normalise(text),
            fact.pk not in delivered,
            fact.state != State.CURRENT,
        ),
    )


def _scores(actor: Actor, text: str) -> dict[UUID, float]:
    # Naming every kind brings lapsed hypotheses in.
    anything = FactFilter(state=list(State), kind=list(Kind), include_expired=True)
    hits = rank(actor, text, anything, _CANDIDATES).facts
    return {hit.fact.pk: hit.score for hit in hits}


def _meanings(actor: Actor, text: str) -> dict[UUID, float]:
    """Earlier wordings count too, since they keep their vectors."""
    try:
        serving = serving_model()
    except ModelUnavailable:
        serving = None
    if serving is None:
        return {}
    model, encoder = serving
    probe = Probe(model, encoder.encode_query(text))
    cosines = nearest_passages(probe, actor.project.pk, _CANDIDATES)
    passages = Passage.objects.filter(pk__in=cosines).exclude(kind__in=Passage.CUES)
    owners = dict(passages.values_list("pk", "memory"))
    meanings = scale_of(encoder).meaning(np.array(list(cosines.values()))).tolist()
    found: dict[UUID, float] = {}
    for passage, meaning in zip(cosines, meanings, strict=True):
        if owner := owners.get(passage):
            found.setdefault(owner, meaning)
    return found
