"""The queue of held changes, and a lead's two answers: keep it, or put it back."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Max, QuerySet
from pydantic import Field

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.errors import Conflict, NotFound
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Input, Reply
from memory.access_log import log_read
from memory.facts.queries import facts_of
from memory.facts.replies import FactOut, present_facts
from memory.models import Memory, Revision, State
from memory.review.agents.reverting import put_back
from memory.store.changes import KEEP_HELD, REVERT_HELD, begin_change
from memory.store.holds import before_hold, histories_of


class Answer(Input):
    version: int | None = Field(None, description="As read; it is refused if there is more since.")


class Earlier(Reply):
    memory: str
    evidence: str
    kind: str
    service: str | None
    environment: str
    expires_at: datetime | None
    state: State
    verified_by: str
    worked_count: int


class HeldFact(Reply):
    before: Earlier | None = Field(description="Null for a fact that the agent added.")
    now: FactOut


class HeldChange(Reply):
    id: UUID
    version: int
    at: datetime
    actors: list[str]
    session_ids: list[str]
    reasons: list[str]
    facts: list[HeldFact]


def held_facts(actor: Actor) -> QuerySet[Memory]:
    return facts_of(actor).filter(held_in__isnull=False, purged=False)


def list_held(actor: Actor, paging: Paging) -> Page[HeldChange]:
    """Those that touch the most used facts come first."""
    holds = held_facts(actor).values("held_in").annotate(uses=Max("use_count"))

    def present(rows: list[dict[str, UUID]]) -> list[HeldChange]:
        ids = [row["held_in"] for row in rows]
        facts = list(held_facts(actor).filter(held_in__in=ids).order_by("recorded_at", "position"))
        if facts:
            log_read(actor, "held changes", facts)
        histories, held = histories_of([fact.pk for fact in facts]), defaultdict(list)
        for fact, shown in zip(facts, present_facts(facts), strict=True):
            held[fact.held_in].append((shown, histories[fact.pk]))
        return [_present(pk, held[pk]) for pk in ids if pk in held]

    return paginate(holds.order_by("-uses", "held_in"), paging, present)


def _present(held_id: UUID, held: Sequence[tuple[FactOut, list[Revision]]]) -> HeldChange:
    facts, since = [], []
    for shown, history in held:
        before = before_hold(history)
        since += history[before.number if before else 0 :]
        facts.append(HeldFact(before=_earlier(before) if before else None, now=shown))
    return HeldChange(
        id=held_id,
        version=sum(shown.revision for shown, _ in held),
        at=max(revision.at for revision in since),
        actors=list(dict.fromkeys(revision.actor_name for revision in since)),
        session_ids=list(dict.fromkeys(each.session_id for each in since if each.session_id)),
        reasons=list(dict.fromkeys(revision.reason for revision in since if revision.reason)),
        facts=facts,
    )


def _earlier(before: Revision) -> Earlier:
    service = before.service.name if before.service else None
    return Earlier.model_validate(vars(before) | {"memory": before.text, "service": service})


def keep_held(actor: Actor, held_id: UUID, answer: Answer) -> Done[int]:
    """The track record returns, and the lead verifies what had been verified."""
    with begin_change(actor, KEEP_HELD, "An agent's change was accepted") as change:
        held = _to_answer(actor, held_id, answer)
        for fact, history in held:
            fact.held_in, before = None, before_hold(history)
            if before and before.verified_at and fact.state == State.CURRENT:
                fact.verified_at, fact.verified_by = change.at, actor.name
        change.save(*(fact for fact, _ in held))
        return change.done(len(held))


def revert_held(actor: Actor, held_id: UUID, answer: Answer) -> Done[int]:
    with begin_change(actor, REVERT_HELD, "An agent's change was reverted") as change:
        held = _to_answer(actor, held_id, answer)
        put_back(change, held)
        return change.done(len(held))


def _to_answer(actor: Actor, held_id: UUID, answer: Answer) -> list[tuple[Memory, list[Revision]]]:
    actor.require_person(Right.LEAD)
    if not (facts := list(held_facts(actor).filter(held_in=held_id))):
        raise NotFound("No such held change. Someone may have answered it already.")
    if answer.version not in (None, sum(fact.revision for fact in facts)):
        raise Conflict(
            "This was changed again after you read it, so nothing was done. Read it again.",
            code="stale_revision",
        )
    histories = histories_of([fact.pk for fact in facts])
    return [(fact, histories[fact.pk]) for fact in facts]
