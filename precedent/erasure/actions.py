"""Finds a text in a project and, on confirmation, erases it there."""

from dataclasses import replace

from accounts.actor import Actor, Right
from accounts.log.entries import record
from accounts.log.events import Event
from foundation.errors import Forbidden
from incidents.models import SlackTask
from memory.access_log import log_write
from memory.facts.screen import hidden_from
from memory.models import Service, ServiceAlias
from memory.text.eraser import Eraser
from precedent.erasure import keywords, sealed
from precedent.erasure.places import present_places
from precedent.erasure.records import OF_FACTS, OF_THREADS, OPERATION, rewrite_records
from precedent.erasure.remains import remains_of
from precedent.erasure.replies import Erasure
from precedent.erasure.rewrite import rewrite_hits
from precedent.erasure.scan import Hit, scan
from precedent.erasure.schemas import NewErasure
from precedent.erasure.values import Rewriter
from precedent_client.phrases import counted

# A write between two batches may copy the text to where the scan has been.
_MOST_PASSES = 3


def erase_text(actor: Actor, wanted: NewErasure) -> Erasure:
    """Call it outside any transaction, or writers would wait until it ends."""
    actor.require(Right.ADMIN)
    if hidden_from(actor):
        raise Forbidden("In this project it takes a person: sign in, or use a personal key.")
    rewriter = Rewriter(Eraser([wanted.text]))
    found = _find(actor, rewriter)
    # Before the rows change, or some of them go.
    places = present_places(actor, found, excerpts=not wanted.confirm)
    left = _erase(actor, rewriter, wanted.text, found) if wanted.confirm else []
    return Erasure(
        erased=wanted.confirm,
        count=sum(place.count for place in places),
        places=places,
        left=present_places(actor, left),
        remains=remains_of(actor.project, rewriter.eraser),
    )


def _find(actor: Actor, rewriter: Rewriter) -> list[Hit]:
    return [*scan(actor.project, rewriter), *sealed.scan_slack_tasks(actor.project, rewriter)]


def _erase(actor: Actor, rewriter: Rewriter, text: str, hits: list[Hit]) -> list[Hit]:
    """Returns what holds the text even so."""
    erase = rewriter.eraser.erase
    # It may be the admin's own name.
    actor = replace(
        actor,
        name=erase(actor.name),
        session_id=erase(actor.session_id),
        tool_call_id=erase(actor.tool_call_id),
    )
    log_write(actor, OPERATION, {})
    record(actor, Event.TEXT_ERASED, f"From {counted(len(hits), 'row')}")
    services = set()
    for _ in range(_MOST_PASSES):
        if not hits:
            break
        named = (hit for hit in hits if hit.model in (Service, ServiceAlias))
        services |= {hit.keys.get("service_id", hit.pk) for hit in named}
        # Services first, since their names are among the terms of facts.
        apart = (*OF_FACTS, *OF_THREADS, SlackTask)
        rewrite_hits(actor, rewriter, (hit for hit in hits if hit.model not in apart))
        rewrite_records(actor, rewriter, hits)
        sealed.rewrite_slack_tasks(actor.project, rewriter)
        hits = _find(actor, rewriter)
    keywords.reindex(actor, rewriter, text, services)
    sealed.forget_form_replies(actor.project)
    return hits
