"""An incident's source with its summary marked, where a person confirms it; and their queue."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.pages import done_page, page_url, project_page
from foundation.edits import is_untouched
from foundation.errors import Conflict, Invalid
from foundation.pages import wants_fragment
from foundation.pagination import paginate
from foundation.schema import parse, parse_form
from incidents.models import Incident
from incidents.record.places import one_line
from incidents.record.queries import find_incident, get_incident
from incidents.record.replies import present_briefs
from incidents.record.summary import PART_KINDS, Quote
from incidents.summaries import queries
from incidents.summaries.actions import confirm_summary
from incidents.summaries.layout import Layout, lay_out
from incidents.summaries.schemas import Confirmation, Queue, QueueQuery
from memory.access_log import log_read


@dataclass
class Choice:
    """One part, as the form shows it."""

    part: str
    quote: Quote | None
    # A fix from another incident, which stands in while this one has none of its own.
    reused: Quote | None
    is_denied: bool
    # The words that are selected; blank says that there are none.
    words: str = ""
    # What a refused form had picked, and the source no longer says.
    lost: str = ""

    @property
    def as_read(self) -> str:
        return one_line(self.quote.text) if self.quote else ""


def _choices(shown: queries.Sourced, layout: Layout, sent: QueryDict) -> list[Choice]:
    """What is stored now, with a refused form's own picks on top."""
    choices = []
    for part in reversed(PART_KINDS):  # The fix first, so that it is never confirmed unseen.
        quote = shown.own_quote(part)
        reused = None if quote else getattr(shown.summary, part)
        choice = Choice(part, quote, reused, part in shown.denied_parts)
        choice.words = choice.as_read
        if part in sent and not is_untouched(sent, part) and sent[part] != choice.as_read:
            words = str(sent[part])
            if line := next((each for each in layout.lines if words and each.words == words), None):
                line.picked.append(part)
            choice.words, choice.lost = (words, "") if line or not words else (choice.words, words)
        choices.append(choice)
    return choices


def _confirmation(form: QueryDict) -> Confirmation:
    sent = {part: form[part] for part in PART_KINDS if part in form}
    none = [part for part, words in sent.items() if not words]
    quotes = {part: words for part, words in sent.items() if words}
    return parse(Confirmation, quotes | {"none": none, "version": form.get("version")})


def _onward(actor: Actor, queue: Queue | None, incident: Incident) -> dict[str, Any]:
    """Where confirming or skipping leads, and how many then remain."""
    if queue is None:
        return {"onward": page_url(actor, "incident", incident.number), "left": 0}
    later = queries.unconfirmed_after(actor, queue, incident)
    following = later.first()
    to = (
        page_url(actor, "incident-source", following.number)
        if following
        else page_url(actor, "unconfirmed")
    )
    return {"onward": f"{to}?queue={queue}", "left": later.count()}


@project_page()
def source_page(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    queue = parse_form(QueueQuery, request.GET).queue if "queue" in request.GET else None
    problem = None
    if request.method == "POST":
        actor.require(Right.WRITE)
        # First, so that a queue which does not exist is refused before anything is stored.
        onward = _onward(actor, queue, find_incident(actor, number))["onward"]
        try:
            done = confirm_summary(actor, number, _confirmation(request.POST))
            text = f"The summary of {done.value.label} is confirmed."
            return done_page(request, actor, done, text, onward)
        except (Invalid, Conflict) as refusal:
            problem = refusal
    incident, _ = get_incident(actor, number, include_deleted=True)
    shown = queries.with_source(incident)
    layout = lay_out(shown)
    is_confirmable = incident.state in queries.CONFIRMABLE and bool(layout.blocks)
    context = {
        "incident": incident,
        "version": shown.version,
        "layout": layout,
        "choices": _choices(shown, layout, request.POST),
        "may_confirm": actor.can_write and is_confirmable,
        "is_being_read": queries.is_being_read(incident),
        "queue": queue,
        "problem": problem,
        **_onward(actor, queue, incident),
    }
    status = problem.status if problem else 200
    return render(request, "summaries/source.html", context, status=status)


@project_page()
def queue_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    """As a fragment, it is the offer that an import's report and the audit show."""
    query = parse_form(QueueQuery, request.GET)
    waiting = queries.unconfirmed(actor, query.queue)
    context: dict[str, Any] = {
        "query": query,
        "import_id": query.queue if isinstance(query.queue, UUID) else None,
        "first": waiting.first(),
        "being_read": queries.count_being_read(actor, query.queue),
    }
    if wants_fragment(request):
        return render(request, "summaries/offer.html", context | {"count": waiting.count()})
    page = paginate(waiting, query, present_briefs)
    log_read(actor, "list incidents", [], threads=[incident.id for incident in page.results])
    return render(request, "summaries/queue.html", context | {"page": page})


urlpatterns = [
    path("incidents/unconfirmed/", queue_page, name="unconfirmed"),
    path("incidents/<int:number>/source/", source_page, name="incident-source"),
]
