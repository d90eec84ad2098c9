"""What a reading keeps of its dealings with the LLM: numbers and checksums, and no text."""

import zlib
from collections.abc import Sequence
from datetime import timedelta
from typing import TypedDict

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from foundation.models import Job
from foundation.work.queue import Priority, enqueue
from incidents.extract.llm.choosing import adopt, candidates_for, open_kinds, text_mark
from incidents.extract.llm.prompt import sentences_that_fit
from incidents.extract.summary import Choices, Entry, Source
from incidents.models import Incident, Reading
from memory.models import Memory

ASK = "ask_language_model"
SUMMARISE = "summarise"
_JUST_WRITTEN = timedelta(hours=1)


class Question(TypedDict):
    # The `text_mark` of what is asked about.
    text: str
    kinds: list[str]
    # Indexes into the sentences of the source that has this `layout_mark`.
    offered: list[int]
    layout: int
    priority: int


class Answer(TypedDict):
    text: str
    # Kind -> the `sentence_mark` of each sentence that was chosen.
    chosen: dict[str, list[int]]


def layout_mark(source: Source) -> int:
    return zlib.crc32(f"{len(source.sentences)} {source.text}".encode())


def priority_of(incident: Incident, facts: Sequence[Memory]) -> Priority:
    """What someone has just written goes before an import or a whole project's past."""
    since = timezone.now() - _JUST_WRITTEN
    is_new = any((fact.edited_at or fact.recorded_at) > since for fact in facts)
    is_awaited = is_new and "imported_from" not in incident.details
    return Priority.SUMMARISE if is_awaited else Priority.SUMMARISE_BULK


def consult(
    incident: Incident,
    source: Source,
    choices: Choices,
    refused: Sequence[Entry],
    priority: Priority,
) -> tuple[Question | None, Answer | None]:
    """Adopts into `choices` what the LLM said of this text, and queues what it has not been asked.

    Returns what the reading is to keep; call it in the transaction that stores that.
    """
    stored = Reading.objects.select_for_update().filter(incident=incident)
    asked, answer = stored.values_list("question", "answer").first() or (None, None)
    text = text_mark(source.entries)
    answer = answer if answer and answer["text"] == text else None
    chosen = answer["chosen"] if answer else {}
    kinds = [k for k in open_kinds(source.entries, choices.doubted) if k not in incident.denied]
    candidates = {kind: candidates_for(source, choices, kind, refused) for kind in kinds}
    adopt(source, choices, candidates, chosen)
    unasked = {kind: own for kind, own in candidates.items() if own and kind not in chosen}
    offered = sentences_that_fit(source, unasked, settings.LLM_CONTEXT_TOKENS)
    if not offered:
        return None, answer
    if not (asked and asked["text"] == text and unasked.keys() <= set(asked["kinds"])):
        outdated = Q(attempts=0) | Q(failed_at__isnull=False)
        Job.objects.filter(outdated, kind=ASK, subject=str(incident.pk)).delete()
        enqueue(ASK, [incident.pk], priority, incident.project_id)
    layout = layout_mark(source)
    question = Question(
        text=text, kinds=list(unasked), offered=offered, layout=layout, priority=int(priority)
    )
    return question, answer
