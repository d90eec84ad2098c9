"""What anyone should know who works on the service at hand, whatever the symptom is."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from foundation.rows import id_array
from incidents.recall.schemas import RecallRequest
from memory.facts.filters import naming_pattern
from memory.facts.queries import FACTS
from memory.facts.screen import hidden_from
from memory.facts.topics import GOTCHA
from memory.models import Kind, Memory
from memory.search.ranking.query import searched_words
from memory.search.ranking.words import words
from memory.text.normalise import service_key

MOST_NOTES = 4
# Never a fix: one for another symptom would be taken for this one's.
_LOOSE_KINDS = (Kind.GOTCHA, Kind.CONSTRAINT, Kind.DECISION, Kind.WARNING_SIGN, Kind.NOTE)
_SERVICE_LIKE = re.compile(r"[a-z][a-z\d]*(?:-[a-z\d]+)+")
_STANDING = f"""
    memory_memory.id = ANY(ARRAY(SELECT fact.id FROM (
        SELECT service_id FROM memory_servicealias WHERE project_id = %s AND key = ANY(%s)
        UNION SELECT unnest(%s::uuid[])
    ) AS meant, LATERAL (
        SELECT id, verified_at, occurred_at FROM memory_memory WHERE service_id = meant.service_id
        AND state = 'current' AND kind IN ('constraint', 'gotcha')
        AND coalesce(expires_at > %s, true)
        AND environment ILIKE ANY(ARRAY['', coalesce(%s, '%%')])
        ORDER BY verified_at IS NULL, occurred_at DESC LIMIT {2 * MOST_NOTES}
    ) AS fact ORDER BY verified_at IS NULL, occurred_at DESC LIMIT {2 * MOST_NOTES}))
"""


def service_notes(
    actor: Actor,
    request: RecallRequest,
    close: Sequence[Memory],
    weak: Sequence[Memory],
    told: Collection[UUID],
) -> list[Memory]:
    """Of the services that the request names, and that of the best match.

    `close` and `weak` are the facts that were ranked, best first. `told` are the close incidents,
    which show their own gotchas.
    """
    if not request.is_open_question:
        return []
    project_id = actor.project.pk
    said = list(words(searched_words(request.query).lower()))
    names = [*said, *map(" ".join, pairwise(said)), *filter(None, [request.service])]
    # Where the project has "checkout", that is what "checkout-service" names.
    names += [name.rpartition("-")[0] for name in said if name.endswith(("-service", "-svc"))]
    keys = {service_key(name) for name in names}
    best = [f.service_id for f in close[:1] if f.service_id and f.project_id == project_id]
    standing = FACTS.where(
        _STANDING, project_id, list(keys), id_array(best), timezone.now(), request.environment
    )
    standing.sort(key=lambda fact: (bool(fact.verified_at), fact.occurred_at), reverse=True)
    patterns = [naming_pattern(name) for name in _unlisted_services(said, close, request)]

    def is_about_it(fact: Memory) -> bool:
        if fact.service:
            return service_key(fact.service.name) in keys or (
                fact.service_id in best and GOTCHA in fact.topics
            )
        return any(re.search(pattern, fact.text, re.IGNORECASE) for pattern in patterns)

    weak = [fact for fact in weak if fact.project_id == project_id]
    loose = (f for f in weak if f.kind in _LOOSE_KINDS and not (f.thread and f.thread.label))
    notes = (
        fact
        for fact in dict.fromkeys([*filter(is_about_it, loose), *standing])
        if not (fact.kind == Kind.GOTCHA if fact.thread_id in told else fact in close)
        and fact.thread_id not in hidden_from(actor)
        and not (request.exclude_thread and fact.thread_id == request.exclude_thread)
    )
    return list(notes)[:MOST_NOTES]


def _unlisted_services(
    said: Sequence[str], close: Sequence[Memory], request: RecallRequest
) -> list[str]:
    """Facts are often stored with no service. A dashed name that a match has too may be one."""
    texts = " ".join(fact.text for fact in close).lower()
    dashed = [word for word in said if _SERVICE_LIKE.fullmatch(word) and word in texts]
    return [*dashed, *filter(None, [request.service])]
