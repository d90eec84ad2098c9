"""The job that waits for the LLM, in the worker's side lane. It runs no model of ours.

It only stores the answer. The next reading of the incident adopts it.
"""

from collections.abc import Sequence

from django.conf import settings
from django.db import transaction

from foundation.work.queue import enqueue
from foundation.work.retries import RetryPolicy, Setback
from incidents.extract.llm.choosing import sentence_mark, text_mark
from incidents.extract.llm.prompt import BadReply, Prompt
from incidents.extract.summary import Source
from incidents.models import Reading
from incidents.summaries.llm.consent import uses_llm
from incidents.summaries.llm.questions import SUMMARISE, Answer, Question, layout_mark
from incidents.summaries.sources import as_entries, facts_to_read
from memory.models import State

RETRY_POLICY = RetryPolicy(waits=(10, 60, 600))


def ask_about_incidents(incident_ids: Sequence[str]) -> None:
    waiting = Reading.objects.filter(pk__in=incident_ids, question__isnull=False)
    for reading in waiting.select_related("incident", "project"):
        question: Question = reading.question  # type: ignore[assignment]
        source, chosen = _source_if_allowed(reading), {}
        if source and layout_mark(source) == question["layout"]:
            indexes = _ask(Prompt(source, question["kinds"], question["offered"]))
            chosen = {
                kind: [sentence_mark(source, source.sentences[index]) for index in own]
                for kind, own in indexes.items()
            }
        _settle(reading, question, chosen)


def _source_if_allowed(reading: Reading) -> Source | None:
    incident = reading.incident
    if not uses_llm(reading.project) or incident.restricted:
        return None
    if incident.state in (State.DELETED, State.SUPERSEDED):
        return None
    return Source(incident.title, as_entries(incident, facts_to_read(incident)))


def _ask(prompt: Prompt) -> dict[str, list[int]]:
    # Here, so that a server without an LLM never loads the SDK.
    from incidents.extract.llm.client import Server, ServerFailure, ask

    server = Server(
        base_url=settings.LLM_BASE_URL,
        model=settings.LLM_MODEL,
        key=settings.LLM_API_KEY,
        context=settings.LLM_CONTEXT_TOKENS,
        seconds=settings.LLM_TIMEOUT_SECONDS,
    )
    try:
        return ask(server, prompt)
    except ServerFailure as failure:
        raise Setback(str(failure), retry=True, wait=failure.wait) from None
    except BadReply as fault:
        raise Setback(str(fault), retry=False) from None


@transaction.atomic
def _settle(before: Reading, question: Question, chosen: dict[str, list[int]]) -> None:
    """Keeps the answer unless the text or the consent changed meanwhile."""
    locked = Reading.objects.select_for_update(of=["self"]).select_related("incident", "project")
    if (reading := locked.filter(pk=before.pk).first()) is None:
        return
    source, text = _source_if_allowed(reading), question["text"]
    if chosen and source and text_mark(source.entries) == text:
        if (earlier := reading.answer) and earlier["text"] == text:
            chosen = earlier["chosen"] | chosen
        reading.answer = Answer(text=text, chosen=chosen)
    # The next reading puts again whatever is still open.
    if reading.question and reading.question["text"] == text:
        reading.question = None
    reading.save(update_fields=["question", "answer"])
    enqueue(SUMMARISE, [reading.pk], question["priority"], reading.project_id)
