"""Tells an admin where a text is. All links and excerpts are made here, from what they may see."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Model

from accounts.actor import Actor
from accounts.gate.pages import page_address
from foundation.lookup import as_uuid
from incidents.models import Incident
from memory.facts.queries import facts_of, threads_of
from memory.facts.screen import hidden_facts, hidden_from
from memory.models import Link, Memory, Origin, State, Thread
from precedent.erasure.place_names import PLACES, PlaceName, place_of
from precedent.erasure.replies import Place, PlaceExample
from precedent.erasure.scan import Hit

MOST_EXCERPTS = 5
MOST_LINKS = 20


def present_places(actor: Actor, hits: Sequence[Hit], *, excerpts: bool = False) -> list[Place]:
    records: dict[PlaceName, dict[object, Hit]] = defaultdict(dict)
    present = {hit.pk for hit in hits if hit.model in (Memory, Thread, Incident)}
    for hit in _visible(actor, hits):
        name = place_of(hit.model)
        record = _record_of(name, hit)
        if not (name.is_history and record in present):
            records[name].setdefault(record, hit)
    places = []
    for name in (name for name in PLACES if name in records):
        own = list(records[name].values())
        shown = _varied(own)
        examples = [
            _example(actor, name, hit, excerpts)
            for hit in shown[: MOST_EXCERPTS if excerpts else MOST_LINKS]
        ]
        if not excerpts:
            examples = list(
                {(each.label, each.url): each for each in examples if each.url}.values()
            )
        places.append(Place(place=name.key, label=name.label, count=len(own), examples=examples))
    return places


def _visible(actor: Actor, hits: Sequence[Hit]) -> Sequence[Hit]:
    """While any incident is hidden, a row that is about none may yet quote that one."""
    if not (hidden := hidden_from(actor)):
        return hits
    unseen = {*hidden, *hidden_facts(hidden)}
    about = (({*_ids_of(hit, Memory), *_ids_of(hit, Thread)}, hit) for hit in hits)
    return [hit for ids, hit in about if ids and ids.isdisjoint(unseen)]


def _ids_of(hit: Hit, kind: type[Model]) -> list[UUID]:
    """The facts or the threads that a row is part of or about, its own first."""
    if issubclass(hit.model, kind):
        return [hit.pk]
    ids = [
        hit.keys.get(column.attname)
        for column in hit.model._meta.local_concrete_fields
        if isinstance(column.related_model, type)
        and issubclass(column.related_model, kind)
        and column.name != "superseded_by"
    ]
    if kind is Memory:
        ids += hit.keys.get("memory_ids", ())
        ids.append(as_uuid(hit.keys.get("key", {}).get("fact_id", "")))  # of a row's revision
    else:
        ids += hit.keys.get("thread_ids", ())
        ids += [hit.keys["source_id"], hit.keys["target_id"]] if hit.model is Link else []
    return [each for each in ids if each]


def _record_of(name: PlaceName, hit: Hit) -> object:
    """What counts as one: a fact with all its revisions, or an alert with its firings."""
    return next((hit.keys[key] for key in name.counted_by if hit.keys.get(key)), None) or (
        hit.pk if isinstance(hit.pk, UUID) else (hit.model, hit.pk)
    )


def _varied(hits: list[Hit]) -> list[Hit]:
    """Each spelling once before any comes again, since an odd one may be someone else."""
    firsts = {hit.excerpt.found: place for place, hit in reversed(list(enumerate(hits)))}
    leading = set(firsts.values())
    return [hits[place] for place in sorted(range(len(hits)), key=lambda n: n not in leading)]


def _example(actor: Actor, name: PlaceName, hit: Hit, excerpts: bool) -> PlaceExample:
    label, page = _page_of(actor, name, hit)
    url = page_address(actor, *page) if page else None
    return PlaceExample(label=label, url=url, excerpt=hit.excerpt if excerpts else None)


def _page_of(actor: Actor, name: PlaceName, hit: Hit) -> tuple[str, tuple[Any, ...]]:
    if page := name.pages.get(hit.model):
        return name.one, (page, _record_of(name, hit)) if name.counted_by else (page,)
    history = "-history" * name.is_history
    facts, threads = _ids_of(hit, Memory), _ids_of(hit, Thread)
    is_of_fact = facts and not (threads and name.leads_to_incident)
    if is_of_fact and (fact := facts_of(actor).filter(pk=facts[0]).first()):
        kind = "Runbook" if fact.origin == Origin.RUNBOOK else fact.get_kind_display()
        where = f" in {fact.thread.label}" if fact.thread and fact.thread.label else ""
        state = f", {fact.state}" * (fact.state != State.CURRENT)
        return kind + where + state, (f"fact{history}", fact.pk)
    seen = threads_of(actor).filter(pk__in=threads[:1]).values("pk")
    if incident := Incident.objects.filter(pk__in=seen).only("label", "number", "state").first():
        # A deleted incident has no page but its history.
        page = "incident-history" if history or incident.state == State.DELETED else "incident"
        return incident.label, (page, incident.number)
    return name.one, ()
