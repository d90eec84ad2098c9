"""The worker's jobs: place an incident, judge it beside its neighbours, regroup its project.

Each of the first two ends by asking for the third, which asks for the verdicts that it lacks.
"""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Q

from foundation.errors import Unavailable
from foundation.locks import lock_until_commit
from foundation.work.queue import Priority, enqueue, enqueue_once_quiet, pending_jobs
from incidents.graph.jobs import SAYS_THE_SAME
from incidents.models import CauseVerdict, Incident, Placement
from incidents.recurrences.grouping import group_incidents
from incidents.recurrences.linkage import NO_SERVICE
from incidents.recurrences.sameness import same_statements
from incidents.recurrences.vectors import vector_of
from incidents.recurrences.words import Words, words_of
from memory.models import Link, Memory, State
from memory.review.judge.causes import same_cause_odds
from memory.review.judging import current_judge
from memory.search.encoders import Encoder, ModelUnavailable, Vectors, load_encoder


def place_incidents(incident_ids: Sequence[str]) -> None:
    _place(list(Incident.objects.filter(pk__in=incident_ids).defer("filed_text")))


def _place(incidents: list[Incident]) -> dict[UUID, Words]:
    """Returns the words of those that are current and not restricted."""
    words = words_of([i for i in incidents if i.state == State.CURRENT and not i.restricted])
    placed = Placement.objects.filter(pk__in=[each.pk for each in incidents])
    known = {pk: rest for pk, *rest in placed.values_list("pk", "model", "digest")}
    for incident in incidents:
        own = words.get(incident.pk)
        if known.get(incident.pk) != ([settings.GROUPING_MODEL, own.digest] if own else None):
            _store_placement(incident, own)
    return words


def _store_placement(incident: Incident, words: Words | None) -> None:
    values = {}
    if words:
        model, encoder = settings.GROUPING_MODEL, _encoder()
        values = {"project_id": incident.project_id, "model": model, "digest": words.digest} | {
            part: vector_of(encoder, text).astype(np.float16).tobytes() if text else None
            for part, text in (("cause", words.cause), ("symptom", words.symptom or "-"))
        }
    facts = Memory.objects.filter(thread=incident).values("pk")
    links = Link.objects.filter(Q(source_id__in=facts) | Q(target_id__in=facts))
    with transaction.atomic():
        lock_until_commit(f"recurrences:{incident.project_id}")
        links.filter(automatic=True, reason=SAYS_THE_SAME).delete()
        CauseVerdict.objects.filter(Q(first=incident.pk) | Q(second=incident.pk)).delete()
        if values:
            Placement.objects.update_or_create(incident=incident, defaults=values)
        else:
            Placement.objects.filter(incident=incident).delete()
        _ask_to_regroup(incident.project_id)


def judge_incidents(pairs: Sequence[str]) -> None:
    """Each subject is the ids of two incidents, the lower first."""
    for pair in pairs:
        first, second = ids = [UUID(each) for each in pair.split()]
        if CauseVerdict.objects.filter(first=first, second=second).exists():
            continue
        incidents = list(Incident.objects.filter(pk__in=ids).defer("filed_text"))
        if len(words := _place(incidents)) == len(ids):
            _judge(incidents[0].project_id, {pk: words[pk] for pk in ids})


def _judge(project_id: UUID, words: dict[UUID, Words]) -> None:
    causes = [each.cause for each in words.values()]
    odds = same_cause_odds(current_judge().infer, *causes) if all(causes) else None
    links = [
        Link(
            project_id=project_id,
            level=Link.Level.FACT,
            type=Link.Type.SIMILAR_TO,
            source_id=min(ours.fact.pk, theirs.fact.pk),
            target_id=max(ours.fact.pk, theirs.fact.pk),
            score=round(chance, 3),
            reason=SAYS_THE_SAME,
            automatic=True,
        )
        for ours, theirs, chance in same_statements(_encoder(), *words.values())
    ]
    with transaction.atomic():
        lock_until_commit(f"recurrences:{project_id}")
        digests = dict(Placement.objects.filter(pk__in=words).values_list("pk", "digest"))
        if digests == {pk: each.digest for pk, each in words.items()}:
            first, second = words
            verdict = CauseVerdict(first_id=first, second_id=second, log_odds=odds)
            verdict.project_id = project_id
            CauseVerdict.objects.bulk_create([verdict], ignore_conflicts=True)
            Link.objects.bulk_create(links, ignore_conflicts=True)
        _ask_to_regroup(project_id)


def _ask_to_regroup(project_id: UUID) -> None:
    enqueue_once_quiet("regroup", project_id, Priority.REGROUP, timedelta(), project_id)


def regroup_projects(project_ids: Sequence[str]) -> None:
    for project_id in project_ids:
        _regroup(UUID(project_id))


@transaction.atomic
def _regroup(project_id: UUID) -> None:
    lock_until_commit(f"recurrences:{project_id}")
    placements = Placement.objects.filter(project=project_id).order_by("incident__number")
    if not placements.exists():
        return
    if outdated := list(
        placements.exclude(model=settings.GROUPING_MODEL).values_list("pk", flat=True)
    ):
        enqueue("place", outdated, Priority.PLACE, project_id)
        return
    rows = placements.values_list("pk", "cause", "symptom", "incident__service")
    ids, causes, symptoms, services = zip(*rows, strict=True)
    numbers = {pk: number for number, pk in enumerate(ids)}
    service_numbers = {pk: number for number, pk in enumerate(set(services))} | {None: NO_SERVICE}
    seen = CauseVerdict.objects.filter(project=project_id)
    verdicts = {
        (min(numbers[first], numbers[second]), max(numbers[first], numbers[second])): odds
        for first, second, odds in seen.values_list("first", "second", "log_odds")
    }
    blank = bytes(len(symptoms[0]))
    found = group_incidents(
        _vectors([cause or blank for cause in causes]),
        _vectors(symptoms),
        [service_numbers[pk] for pk in services],
        {pair: odds for pair, odds in verdicts.items() if odds is not None},
    )
    groups = {member: ids[members[0]] for members in found.groups for member in members}
    now = [Placement(pk, group=groups.get(n), is_odd=n in found.odd) for pk, n in numbers.items()]
    before = {pk: rest for pk, *rest in placements.values_list("pk", "group", "is_odd")}
    moved = [each for each in now if [each.group, each.is_odd] != before[each.pk]]
    Placement.objects.bulk_update(moved, ["group", "is_odd"], batch_size=500)
    # The latest first: during an import, those are what someone is waiting for.
    wanted = sorted(found.worth_judging - verdicts.keys(), key=max, reverse=True)
    subjects = (" ".join(sorted(str(ids[number]) for number in pair)) for pair in wanted)
    owed = set(pending_jobs().filter(kind="judge_incidents").values_list("subject", flat=True))
    enqueue(
        "judge_incidents",
        (s for s in subjects if s not in owed),
        Priority.JUDGE_INCIDENTS,
        project_id,
    )


def _vectors(rows: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(rows), np.float16).reshape(len(rows), -1).astype(np.float32)


def _encoder() -> Encoder:
    try:
        return load_encoder(settings.GROUPING_MODEL)
    except ModelUnavailable as reason:
        raise Unavailable(str(reason)) from reason
