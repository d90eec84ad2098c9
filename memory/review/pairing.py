"""A lead pairs two facts that the judge did not."""

from typing import Annotated
from uuid import UUID

from django.db import transaction
from pydantic import Field

from accounts.actor import Actor, Right
from foundation.errors import Conflict, Invalid
from foundation.schema import COMMAS, Input, Text, within
from memory.access_log import log_write
from memory.facts.filters import FactFilter
from memory.facts.queries import find_fact
from memory.facts.screen import is_restricted
from memory.models import Finding, Memory, State
from memory.review.scope import in_order
from memory.search.engine import rank
from memory.store.locking import lock_project

_MOST_OFFERED = 8


class NewFinding(Input):
    type: Finding.Type
    memory_ids: Annotated[list[UUID], COMMAS] = Field(min_length=2, max_length=2)


class PartnerQuery(Input):
    q: Annotated[Text, within("MAX_QUERY_BYTES")] | None = None


@transaction.atomic
def pair_facts(actor: Actor, wanted: NewFinding) -> Finding:
    """A finding that the two already have is opened again, as this type."""
    actor.require(Right.LEAD)
    if len(set(wanted.memory_ids)) == 1:
        raise Invalid("must be two different facts", field="memory_ids")
    lock_project(actor.project.pk)
    first, second = in_order(*(find_fact(actor, pk) for pk in wanted.memory_ids))
    if any(fact.state != State.CURRENT or fact.is_expired for fact in (first, second)):
        raise Conflict("One of these facts is no longer current.", code="retired")
    if is_restricted(first) or is_restricted(second):
        raise Conflict("A restricted incident's facts are not reviewed.", code="restricted")
    pair = {"project": actor.project, "first": first, "second": second}
    finding = Finding.objects.filter(**pair).first() or Finding(**pair)
    finding.reopen()
    finding.type, finding.reason, finding.doubtful = wanted.type, "Paired by a lead", False
    finding.paired_by = actor.name
    finding.save()
    log_write(actor, "pair", {fact.pk: fact.revision for fact in (first, second)}, set())
    return finding


def partners_for(actor: Actor, fact: Memory, query: PartnerQuery) -> list[Memory]:
    """The facts nearest to the query or, without one, to the fact."""
    hits = rank(actor, query.q or fact.text, FactFilter(), _MOST_OFFERED + 1).facts
    return [hit.fact for hit in hits if hit.fact.pk != fact.pk][:_MOST_OFFERED]
