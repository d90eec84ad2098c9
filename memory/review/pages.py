from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from foundation.errors import Conflict, Invalid, NotFound
from foundation.lookup import as_uuid
from foundation.pages import redaction_note, refused, saved
from foundation.pagination import Paging, paginate
from foundation.schema import parse_form
from memory.facts.forms import check_wording_read
from memory.facts.queries import find_fact
from memory.facts.replies import present_facts
from memory.models import Decision, Kind
from memory.review import actions, pairing, queries
from memory.review.replies import present_clusters, read_facts, sources_of
from memory.review.tabs import awaiting_verification, tab_counts
from memory.store import trust

TEMPLATE = "review/queue.html"
UP_NEXT = 20
_DONE = {
    Decision.Action.KEEP: "Kept one; the rest now lead to it.",
    Decision.Action.MERGE: "Merged into one fact.",
    Decision.Action.BOTH_TRUE: "Marked as true. This returns only if the text changes.",
    Decision.Action.DEFER: "Deferred for a week.",
}


def _context(
    actor: Actor, finding_id: UUID | None = None, *, alone: bool = False, deferred: bool = False
) -> dict[str, Any]:
    """One cluster side by side, and those that follow it. `alone` takes one pair out of it."""
    clusters = queries.review_queue(actor)
    chosen = queries.cluster_holding(clusters, finding_id)
    deferred = bool(chosen.deferred_until) if chosen else deferred
    listed = [cluster for cluster in clusters if bool(cluster.deferred_until) == deferred]
    context: dict[str, Any] = {
        **tab_counts(actor, clusters),
        "tab": "deferred" if deferred else "due",
    }
    context["settled"] = finding_id is not None and chosen is None
    if not listed:
        return context
    place = listed.index(chosen) if chosen else 0
    cluster = listed[place]
    if alone and chosen:
        cluster = queries.Cluster([each for each in chosen.findings if each.pk == finding_id])
    shown, *following = present_clusters(actor, [cluster, *listed[place + 1 :][:UP_NEXT]])
    numbers = {fact.id: number for number, fact in enumerate(shown.memories, start=1)}
    sources, facts = sources_of(shown.memories), {fact.id: fact for fact in shown.memories}
    return context | {
        "cluster": shown,
        "sides": [
            (fact, sources.get(fact.id), facts[cluster.rival_of(fact.id)])
            for fact in shown.memories
        ],
        "pairs": [
            (each, numbers[each.first_id], numbers[each.second_id]) for each in cluster.findings
        ],
        "newest": max(shown.memories, key=lambda fact: fact.recorded_at),
        "place": place + 1,
        "total": len(listed),
        "previous": listed[place - 1].findings[0].pk if place else None,
        "following": following,
        "kinds": Kind.choices,
    }


@project_page()
def due(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, TEMPLATE, _context(actor))


@project_page()
def deferred(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, TEMPLATE, _context(actor, deferred=True))


@project_page()
def one(request: HttpRequest, actor: Actor, finding_id: UUID) -> HttpResponse:
    queries.find_finding(actor, finding_id)
    return render(request, TEMPLATE, _context(actor, finding_id, alone="alone" in request.GET))


@project_page(Right.LEAD)
@require_POST
def decide(request: HttpRequest, actor: Actor, finding_id: UUID) -> HttpResponse:
    read = dict(each.partition(":")[::2] for each in request.POST.getlist("read"))
    try:
        wanted = parse_form(actions.NewDecision, request.POST, revisions=read)
        done = actions.decide(actor, wanted)
    except (Invalid, Conflict, NotFound) as problem:
        return refused(request, problem, TEMPLATE, _context(actor, finding_id))
    text = _DONE[wanted.action] + redaction_note(done.redacted)
    following = queries.cluster_holding(
        queries.review_queue(actor), as_uuid(request.POST.get("next", ""))
    )
    to = (
        page_url(actor, "finding", following.findings[0].pk)
        if following
        else page_url(actor, "review")
    )
    return saved(request, text, to, page_url(actor, "decision-undo", done.change_id))


@project_page(Right.LEAD)
@require_POST
def undo(request: HttpRequest, actor: Actor, decision_id: UUID) -> HttpResponse:
    decision = actions.undo_decision(actor, decision_id).value
    back = (
        queries.list_findings(actor, queries.FindingQuery())
        .filter(pk__in=decision.finding_ids)
        .first()
    )
    to = page_url(actor, "finding", back.pk) if back else page_url(actor, "review")
    return saved(request, "Undone. The facts are as they were.", to)


@project_page(Right.LEAD)
def pair(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    fact = find_fact(actor, memory_id)
    context: dict[str, Any] = {"subject": read_facts(actor, "findings", [fact.pk])[fact.pk]}
    context["words"] = request.GET.get("q", "")
    try:
        query = parse_form(pairing.PartnerQuery, request.GET)
        ids = [partner.pk for partner in pairing.partners_for(actor, fact, query)]
        partners = read_facts(actor, "findings", ids)
        sources = sources_of(partners.values())
        context["rows"] = [(partners[pk], sources.get(pk)) for pk in ids]
        if request.method == "POST":
            finding = pairing.pair_facts(actor, parse_form(pairing.NewFinding, request.POST))
            return saved(request, "Paired.", page_url(actor, "finding", finding.pk))
    except (Invalid, Conflict) as problem:
        return refused(request, problem, "review/pair.html", context)
    return render(request, "review/pair.html", context)


@project_page()
def decided(request: HttpRequest, actor: Actor) -> HttpResponse:
    def with_facts(decisions: list[Decision]) -> list[Any]:
        ids = [fact for each in decisions for fact in (*each.memory_ids, each.survivor_id) if fact]
        facts = read_facts(actor, "findings", ids)
        return [
            {
                "decision": each,
                "survivor": facts[each.survivor_id] if each.survivor_id else None,
                "others": [facts[fact] for fact in each.memory_ids if fact != each.survivor_id],
            }
            for each in decisions
        ]

    paging = parse_form(Paging, request.GET)
    context = {"page": paginate(queries.decisions_of(actor), paging, with_facts), "paging": paging}
    tabs = tab_counts(actor, queries.review_queue(actor))
    return render(request, "review/decided.html", {**context, **tabs, "tab": "decided"})


@project_page()
def requests(request: HttpRequest, actor: Actor) -> HttpResponse:
    paging = parse_form(Paging, request.GET)
    page = paginate(awaiting_verification(actor), paging, present_facts)
    sources = sources_of(page.results)
    context = {"rows": [(fact, sources.get(fact.id)) for fact in page.results], "paging": paging}
    tabs = tab_counts(actor, queries.review_queue(actor))
    return render(request, "review/requests.html", {**context, **tabs, "tab": "requests"})


@project_page(Right.LEAD)
@require_POST
def answer_request(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponse:
    check_wording_read(request, actor, memory_id)
    granted = "verify" in request.POST
    (trust.verify_fact if granted else trust.decline_verification)(actor, memory_id)
    return saved(
        request, "Verified." if granted else "Declined.", page_url(actor, "review-requests")
    )


urlpatterns = [
    path("review/", due, name="review"),
    path("review/deferred/", deferred, name="review-deferred"),
    path("review/decided/", decided, name="review-decided"),
    path("review/decided/<uuid:decision_id>/undo/", undo, name="decision-undo"),
    path("review/requests/", requests, name="review-requests"),
    path("review/requests/<uuid:memory_id>/", answer_request, name="review-request"),
    path("review/pair/<uuid:memory_id>/", pair, name="fact-pair"),
    path("review/<uuid:finding_id>/", one, name="finding"),
    path("review/<uuid:finding_id>/decide/", decide, name="finding-decide"),
]
