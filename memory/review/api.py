from functools import partial
from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page, Paging, paginate
from memory.review import actions, pairing, queries
from memory.review.replies import (
    ClusterOut,
    DecisionMade,
    DecisionOut,
    FindingOut,
    present_clusters,
    present_findings,
)


@endpoint(Right.READ)
def list_findings(actor: Actor, query: queries.FindingQuery) -> Page[FindingOut]:
    """Suspected duplicates and contradictions, the most used first and the doubtful last.

    Open ones by default.
    """
    return paginate(queries.list_findings(actor, query), query, partial(present_findings, actor))


@endpoint(Right.LEAD, status=201)
def pair_facts(actor: Actor, body: pairing.NewFinding) -> FindingOut:
    """Say that two facts repeat or contradict each other. It stays open until a lead decides."""
    return present_findings(actor, [pairing.pair_facts(actor, body)])[0]


@endpoint(Right.READ)
def get_finding(actor: Actor, finding_id: UUID) -> FindingOut:
    """One finding, with both facts."""
    return present_findings(actor, [queries.find_finding(actor, finding_id)])[0]


@endpoint(Right.READ)
def list_clusters(actor: Actor, query: Paging) -> Page[ClusterOut]:
    """The review queue: open findings, gathered by the facts that they share."""
    return paginate(queries.review_queue(actor), query, partial(present_clusters, actor))


@endpoint(Right.READ)
def list_decisions(actor: Actor, query: Paging) -> Page[DecisionOut]:
    """Review decisions, newest first."""
    decisions = queries.decisions_of(actor)
    return paginate(decisions, query, lambda rows: list(map(DecisionOut.model_validate, rows)))


@endpoint(Right.LEAD, status=201)
def decide(actor: Actor, body: actions.NewDecision) -> DecisionMade:
    """Settle a finding or a cluster, all or nothing: keep one, merge, both true, or defer."""
    done = actions.decide(actor, body)
    return DecisionMade.model_validate(vars(done.value) | {"redacted": done.redacted})


@endpoint(Right.LEAD)
def undo_decision(actor: Actor, decision_id: UUID) -> DecisionOut:
    """Put the facts back as they were, and their findings back in the queue."""
    return DecisionOut.model_validate(actions.undo_decision(actor, decision_id).value)


urlpatterns = [
    path("findings/", resource(get=list_findings, post=pair_facts)),
    path("findings/clusters/", resource(get=list_clusters)),
    path("findings/<uuid:finding_id>/", resource(get=get_finding)),
    path("decisions/", resource(get=list_decisions, post=decide)),
    path("decisions/<uuid:decision_id>/undo/", resource(post=undo_decision)),
]
