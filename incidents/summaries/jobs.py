"""The worker's job: read an incident again after any change to it. No fact is changed."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from django.conf import settings
from django.db import transaction

from foundation.errors import Unavailable
from foundation.work.queue import Priority, enqueue
from incidents.extract.llm.choosing import open_kinds
from incidents.extract.roles.model import RoleModel, load_model
from incidents.extract.summary import WIDESPREAD, Choices, Source, Weight, needs_model, summarise
from incidents.models import Incident, Reading
from incidents.record.summary import PART_KINDS, wording_of
from incidents.summaries.llm.consent import uses_llm
from incidents.summaries.llm.questions import SUMMARISE, consult, priority_of
from incidents.summaries.sources import as_entries, facts_to_read, is_document, refused_in
from memory.models import Memory, State
from memory.search.encoders import ModelUnavailable

# Two documents that share more than this are one story told twice, and no template.
_MOST_SHARED = 0.8
_MOST_COMPARED = 200


def summarise_incidents(thread_ids: Sequence[str]) -> None:
    for incident in Incident.objects.filter(pk__in=thread_ids).select_related("project"):
        if incident.state in (State.DELETED, State.SUPERSEDED):
            Reading.objects.filter(incident=incident).delete()
        else:
            _read(incident)
        enqueue("place", [incident.pk], Priority.PLACE, incident.project_id)


def _read(incident: Incident) -> None:
    facts = facts_to_read(incident)
    entries = as_entries(incident, facts)
    has_template = is_document(incident) and any(e.weight != Weight.TYPED for e in entries)
    with_llm = uses_llm(incident.project) and not incident.restricted
    if not (has_template or needs_model(entries) or (with_llm and open_kinds(entries))):
        Reading.objects.filter(incident=incident).delete()
        return
    source = Source(incident.title, entries)
    lines = source.line_marks if has_template else set()
    repeated, outdated = _shared_with_others(incident, lines)
    refused = refused_in(incident)
    choices = summarise(_model(), source, repeated, refused)
    with transaction.atomic():
        question = answer = None
        if with_llm:
            priority = priority_of(incident, facts)
            question, answer = consult(incident, source, choices, refused, priority)
        store_reading(incident, facts, choices, lines=lines, relied_on=choices.relied_on)
        Reading.objects.filter(incident=incident).update(question=question, answer=answer)
        enqueue(SUMMARISE, outdated, Priority.SUMMARISE_BULK, incident.project_id)


def _model() -> RoleModel:
    try:
        return load_model(settings.READER_MODEL)
    except ModelUnavailable as failure:
        raise Unavailable(str(failure)) from failure


def _shared_with_others(incident: Incident, lines: set[int]) -> tuple[Counter[int], list[UUID]]:
    """How many other documents hold each line; and those whose summary this may change."""
    if not lines:
        return Counter(), []
    readings = Reading.objects.filter(project=incident.project_id)
    known = readings.filter(incident=incident).values_list("lines", flat=True).first() or []
    others = readings.filter(lines__overlap=list(lines)).exclude(incident=incident)
    repeated, relying = Counter[int](), {}
    for pk, theirs, relied_on in others.values_list("pk", "lines", "relied_on")[:_MOST_COMPARED]:
        shared = lines.intersection(theirs)
        if len(shared) <= _MOST_SHARED * max(len(lines), len(theirs)):
            repeated.update(shared)
            relying[pk] = relied_on
    news = {line for line in lines.difference(known) if repeated[line] <= WIDESPREAD}
    return repeated, [pk for pk, relied_on in relying.items() if news.intersection(relied_on)]


def store_reading(
    incident: Incident, facts: Sequence[Memory], choices: Choices, **marks: set[int]
) -> None:
    quoted = {place.entry for places in choices.places.values() for place in places}
    judged = [f for n, f in enumerate(facts) if n in quoted or f.kind in PART_KINDS.values()]
    Reading.objects.update_or_create(
        incident=incident,
        defaults={
            "project_id": incident.project_id,
            "wordings": {str(fact.pk): wording_of(fact) for fact in judged},
            "places": {
                kind: [[str(facts[place.entry].pk), place.start, place.end] for place in places]
                for kind, places in choices.places.items()
            },
            "doubted": sorted(str(facts[number].pk) for number in choices.doubted),
            **{column: sorted(values) for column, values in marks.items()},
        },
    )
