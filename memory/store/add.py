"""Stores new facts, folding exact repeats into the fact that is already there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from foundation.rows import fetch
from memory.facts.filters import SCOPE_IDS
from memory.facts.queries import load_facts
from memory.facts.topics import combine
from memory.models import Basis, Memory, Origin
from memory.store.changes import Change
from memory.text.normalise import exact_form, fingerprint
from memory.text.references import find_references

_TWINS = """
    SELECT id FROM memory_memory WHERE project_id = %s AND fingerprint = ANY(%s)
    AND origin <> 'attempt' AND state IN ('current', 'draft') AND coalesce(expires_at > %s, true)
"""


@dataclass(frozen=True)
class Added:
    fact: Memory
    folded: bool


def references_in(fact: Memory) -> list[dict[str, str]]:
    found = find_references(f"{fact.text}\n{fact.evidence}")
    return [{"type": reference.type, "value": reference.value} for reference in found]


def merge_references(*lists: Iterable[dict[str, str]]) -> list[dict[str, str]]:
    return list({(r["type"], r["value"]): r for each in lists for r in each}.values())


def add_facts(
    change: Change,
    facts: Sequence[Memory],
    first_position: int = 0,
    *,
    replacing: UUID | None = None,
) -> list[Added]:
    """Store unsaved, already redacted facts. Each fact that results is returned once.

    They fold into the fact that they are `replacing` only if not a character differs.
    """
    for position, fact in enumerate(facts, start=first_position):
        fact.position = position
        fact.references = merge_references(fact.references, references_in(fact))
        fact.fingerprint = fingerprint(fact.kind, fact.text, fact.evidence)
    known = {
        _identity(twin): twin
        for twin in _possible_twins(change, facts)
        if twin.pk != replacing or any(fact.text == twin.text for fact in facts)
    }
    added: dict[UUID, Added] = {}
    unsaved = {}
    for fact in facts:
        twin = fact if fact.origin == Origin.ATTEMPT else known.setdefault(_identity(fact), fact)
        if twin is fact or absorb(twin, fact):
            unsaved[twin.pk] = twin
        added.setdefault(twin.pk, Added(twin, folded=twin is not fact))
    change.save(*unsaved.values())
    change.facts.update({pk: each.fact.revision for pk, each in added.items()})
    return list(added.values())


def _identity(fact: Memory) -> tuple[object, ...]:
    scope = (fact.service_id, fact.environment.casefold(), *(getattr(fact, n) for n in SCOPE_IDS))
    return (fact.fingerprint, exact_form(fact.text), fact.thread_id, fact.state, *scope)


def _possible_twins(change: Change, facts: Sequence[Memory]) -> Iterable[Memory]:
    fingerprints = list({fact.fingerprint for fact in facts})
    twins = fetch(_TWINS, change.actor.project.pk, fingerprints, change.at)
    return load_facts(pk for (pk,) in twins) if twins else ()


def absorb(kept: Memory, repeat: Memory) -> bool:
    """Keep whatever else the repeat brought. True if that changed anything."""
    before = (kept.topics, kept.metadata, kept.references, kept.expires_at, kept.basis)
    kept.basis = repeat.basis if kept.basis == Basis.INFERRED else kept.basis
    kept.topics = combine(kept.topics, repeat.topics)
    kept.metadata = kept.metadata | repeat.metadata
    kept.references = merge_references(kept.references, repeat.references)
    kept.expires_at = repeat.expires_at or kept.expires_at
    return before != (kept.topics, kept.metadata, kept.references, kept.expires_at, kept.basis)
